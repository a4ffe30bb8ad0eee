# These run in the sandbox although a model writes no code for them: a repository's own settings can start programs.
toolset: git
check: { command: git }
