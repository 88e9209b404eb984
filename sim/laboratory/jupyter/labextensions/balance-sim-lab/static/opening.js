// A JupyterLab extension that runs the lab's cell as its notebook opens, so that the sliders need no click.
(() => {
  // Only this very text is run unasked: a notebook may have come with somebody else's game.
  const CALL = "from sim.laboratory.panel import show_lab\n\nshow_lab()";
  const seen = new WeakSet();

  // On connecting, ipywidgets fetches every widget's state, and could lay that over figures that came in the meantime.
  async function quiet(kernel) {
    await kernel.info;
    let heard;
    const hear = () => (heard = true);
    kernel.anyMessage.connect(hear);
    do {
      heard = false;
      await new Promise((done) => setTimeout(done, 300));
    } while (heard || kernel.status === "busy");
    kernel.anyMessage.disconnect(hear);
  }

  async function start(app, panel) {
    if (!panel?.content?.model?.cells || seen.has(panel)) return;
    seen.add(panel);
    await panel.context.ready;
    await panel.sessionContext.ready;
    const kernel = panel.sessionContext.session?.kernel;
    if (kernel) await quiet(kernel);
    if (app.shell.currentWidget !== panel) return seen.delete(panel);
    const place = panel.content.widgets.findIndex((cell) => cell.model.sharedModel.getSource() === CALL);
    if (place < 0) return;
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
