/** The library's build without Node's streams, and as much of it as is used. */
declare module "papaparse/papaparse.min.js" {
  interface Step {
    data: string[];
    errors: { code: string }[];
    /** `cursor` is where the next row starts. */
    meta: { cursor: number };
  }

  interface Options {
    delimiter: string;
    newline: string;
    fastMode: boolean;
    step(row: Step, parser: { abort(): void }): void;
  }

  const Papa: { parse(text: string, options: Options): void };
  export default Papa;
}
