# The tools that Hermes Agent's configurations name. Most are a second face of another stock tool.
toolset: hermes
