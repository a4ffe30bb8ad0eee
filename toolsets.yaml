# A tool joins a toolset through `toolset:` in its own file or its _service.yaml. This file describes and combines them.
toolsets:
  examples: { description: Tools that need no account }
  database: { description: "Read a PostgreSQL, MySQL, MariaDB or SQLite database" }
  gitea: { description: "Gitea repositories, issues and files" }
  github: { description: "GitHub issues, pull requests, files and search" }
  home_assistant: { description: Read and control a smart home, aliases: [homeassistant] }
  jira: { description: "Jira issues, on Cloud or self-hosted" }
  slack: { description: "Slack channels, messages and users" }
  web: { description: Search the web and read pages }
  search: { description: Search the web only, tools: [web_search] }

  # These work on this machine, under `policy`.
  file: { description: "Read, write, patch and search files" }
  terminal: { description: Run commands in a sandbox }
  code_execution: { description: Run scripts that can call other tools }
  git: { description: Look at a Git repository }
  hermes: { description: "Files, code, data, pictures, speech and mail, under the names of Hermes Agent" }

  debugging: { description: "Commands, files and the web", includes: [terminal, file, web] }
  safe: { description: Nothing that touches this machine, includes: [web] }
  coding: { description: All that work on code needs, includes: [debugging, code_execution, git] }

  # A bundle: disabling it spares `core_tools`.
  hermes-cli: { description: A command-line agent's tools, includes: [coding, home_assistant] }

  # Whole toolsets, less one tool.
  development:
    description: Code hosts, the issue tracker and the web
    includes: [github, gitea, jira, web]
    exclude: [gitea_create_repository]

  # Patterns also match the tools that are added later.
  read_only:
    description: The tools of each service that change nothing
    tools:
      [
        "*_get_*",
        "*_list_*",
        "*_search*",
        slack_find_user,
        web_extract,
        read_file,
        search_files,
        list_files,
        "git_*",
        "db_*",
        fs_read,
        web_scrape,
        csv_process,
        json_parse,
        vision_analyze,
      ]

core_tools: [web_search, web_extract, read_file, write_file, patch, search_files, list_files, terminal, execute_code]

# What `--platform chat`, or `platform: "chat"` in code, enables.
platform_toolsets:
  cli: [development, examples]
  chat: [safe, slack]
