// A call of each tool of the three servers, in an order that works, and what its result must show.
const ada = { name: "Ada", entityType: "person", observations: ["Wrote notes"] };
const knows = { from: "Ada", to: "Charles", relationType: "knows" };

/** It needs a client that runs tasks. */
export const NOT_CALLED = ["everything_simulate_research_query"];

export const callsIn = (folder) => {
  const at = (name) => `${folder}/${name}`;
  const note = at("a/note.txt");
  return [
    ["memory_create_entities", { entities: [ada, { ...ada, name: "Charles" }] }, /Charles/],
    ["memory_create_relations", { relations: [knows] }, /knows/],
    ["memory_add_observations", { observations: [{ entityName: "Ada", contents: ["Born 1815"] }] }, /1815/],
    ["memory_search_nodes", { query: "1815" }, /"name":"Ada"/],
    ["memory_open_nodes", { names: ["Charles"] }, /"name":"Charles"/],
    [
      "memory_delete_observations",
      { deletions: [{ entityName: "Ada", observations: ["Born 1815"] }] },
      /"success":true/,
    ],
    ["memory_delete_relations", { relations: [knows] }, /"success":true/],
    ["memory_delete_entities", { entityNames: ["Charles"] }, /"success":true/],
    ["memory_read_graph", {}, /^{"entities":\[{"name":"Ada"[^}]*\["Wrote notes"\]}\],"relations":\[\]}$/],

    ["files_list_allowed_directories", {}, /data/],
    ["files_create_directory", { path: at("a") }, /created/],
    ["files_write_file", { path: note, content: "one {{x}}\ntwo ${HOME}\n" }, /wrote/],
    ["files_edit_file", { path: note, edits: [{ oldText: "one", newText: "uno" }] }, /\+uno/],
    ["files_read_text_file", { path: note, head: 1 }, /"uno {{x}}"/],
    ["files_read_file", { path: note }, /two \${HOME}/],
    ["files_read_multiple_files", { paths: [note] }, /uno/],
    ["files_read_media_file", { path: at("dot.png") }, /image\/png/],
    ["files_get_file_info", { path: note }, /size: 22/],
    ["files_move_file", { source: note, destination: at("moved.txt") }, /moved/],
    ["files_list_directory", { path: folder }, /\[FILE] moved.txt/],
    ["files_list_directory_with_sizes", { path: folder, sortBy: "size" }, /22 B/],
    ["files_directory_tree", { path: folder }, /moved.txt/],
    ["files_search_files", { path: folder, pattern: "*.txt" }, /moved.txt/],

    ["everything_echo", { message: "hé" }, /Echo: hé/],
    ["everything_get_sum", { a: 2, b: 3.5 }, /5\.5/],
    ["everything_get_annotated_message", { messageType: "success", includeImage: true }, /successfully.*image\/png/],
    ["everything_get_env", {}, /^(?!.*NOT_FOR_SERVERS).*"GREETING":"hello"/],
    ["everything_get_resource_links", { count: 2 }, /demo:\/\/resource/],
    ["everything_get_resource_reference", { resourceType: "Text", resourceId: 1 }, /Resource 1/],
    ["everything_get_structured_content", { location: "Chicago" }, /"temperature":\d/],
    ["everything_get_tiny_image", {}, /"mime_type":"image\/png"/],
    // Without `data` it would fetch a public address.
    ["everything_gzip_file_as_resource", { data: "data:text/plain,hi", outputType: "resource" }, /"base64":"H4sI/],
    ["everything_trigger_long_running_operation", { duration: 0.2, steps: 2 }, /completed/],
    ["everything_toggle_simulated_logging", {}, /Started/],
    ["everything_toggle_subscriber_updates", {}, /Started/],
  ];
};
