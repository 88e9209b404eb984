// A JupyterLab extension that runs the lab's cell as its notebook opens, so that the sliders need no click.
(() => {
  // Only this very text is run unasked: a notebook may have come with somebody else's game.
  const CALL = "from sim.laboratory.panel import show_lab\n\nshow_lab()";
  const seen = new WeakSet();

  async function start(app, panel) {
    if (!panel?.content?.model?.cells || seen.has(panel)) return;
    seen.add(panel);
    await panel.context.ready;
    await panel.sessionContext.ready;
    const place = panel.content.widgets.findIndex((cell) => cell.model.sharedModel.getSource() === CALL);
    if (place < 0 || app.shell.currentWidget !== panel) return;
    panel.content.deselectAll();
    panel.content.activeCellIndex = place;
    await app.commands.execute("notebook:run-cell");
  }

  const plugin = {
    id: "balance-sim-lab:opening",
    autoStart: true,
    activate(app) {
      app.restored.then(() => {
        app.shell.currentChanged.connect(() => start(app, app.shell.currentWidget));
        start(app, app.shell.currentWidget);
      });
    },
  };
  // What a bundler would make of it: a module federation container.
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["balance-sim-lab"] = { init() {}, get: async () => () => ({ __esModule: true, default: plugin }) };
})();
