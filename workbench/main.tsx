import { render } from "preact";
import { followProject } from "./state/project.js";
import { App } from "./views/app.js";

render(<App />, document.body);
void followProject();
