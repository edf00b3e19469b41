// Drives the real claude-mem under Bun, with no worker: `bun claude_mem.cjs PLUGIN save|start`.
const [plugin, verb] = process.argv.slice(2);

if (verb === "save") {
  const store = new (require(`${plugin}/sqlite/SessionStore.js`).SessionStore)();
  for (const { project, platform, epoch, tokens, observation, summary } of JSON.parse(require("fs").readFileSync(0))) {
    const session = `${platform}-${project}`;
    store.updateMemorySessionId(store.createSDKSession(session, project, "Go on.", undefined, platform), session);
    if (observation) store.storeObservation(session, project, observation, 1, tokens, epoch);
    else store.storeSummary(session, project, summary, 1, tokens, epoch);
  }
  store.close();
} else {
  // The worker sets the mode before it asks for the timeline. The bundle keeps that call to itself.
  const path = `${plugin}/scripts/context-generator.cjs`;
  const source = require("fs").readFileSync(path, "utf8");
  const modes = source.match(/(\w+)\.getInstance\(\)\.getActiveMode\(\)/)[1];
  const bundle = { exports: {} };
  const setMode = `\n${modes}.getInstance().loadMode(process.env.CLAUDE_MEM_MODE ?? "code");`;
  new Function("module", "require", "__dirname", source + setMode)(bundle, require, `${plugin}/scripts`);
  bundle.exports.generateContext({ cwd: process.cwd(), platformSource: "claude" }).then(console.log);
}
