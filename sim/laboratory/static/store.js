// Talks to the server, and keeps what it last said. Requests go one at a time, so that replies come in order.

export const store = {
  state: null, // changes by itself, as figures come in
  contents: null, // changes with the state's revision
  isLost: false, // the server does not answer
  unapplied: new Map(), // entries whose forms have an error, by their addresses
  isTyping: false, // an edit is on its way to the server
};

const listeners = new Set();
let queue = Promise.resolve();
let version = null;

export function subscribe(listener) {
  listeners.add(listener);
  listener();
  return () => listeners.delete(listener);
}

export const publish = () => listeners.forEach((listener) => listener());

async function post(action, body) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(`/api/${action}`, request).then((response) => response.json()).catch(() => null);
  store.isLost = !reply;
  if (!reply || reply.error) throw new Error(reply?.error ?? "The lab is not running. Start it again with: sim lab");
  return reply;
}

export function api(action, body = {}) {
  const done = queue.then(async () => {
    try {
      const reply = await post(action, body);
      const now = `${reply.state.game.file} ${reply.state.revision}`;
      if (now !== version) store.contents = await post("contents", {});
      [version, store.state] = [now, reply.state];
      return reply;
    } finally {
      if (store.state) publish();
    }
  });
  queue = done.catch(() => {});
  return done;
}

export const entries = () => store.contents.groups.flatMap((group) => group.entries.map((entry) => ({ ...entry, group })));

// Asks for news often while something is being worked out, and otherwise now and then, for edits to the files.
export function poll() {
  let last = 0;
  let isWaiting = false;
  setInterval(async () => {
    const { pins, answers } = store.state;
    const pause = pins.some((pin) => pin.state === "stale") ? 100 : answers.some((each) => each.is_running) || pins.some((pin) => pin.state === "provisional") ? 250 : 1000;
    if (isWaiting || performance.now() - last < (store.isLost ? 3000 : pause)) return;
    isWaiting = true;
    await api("state").catch(() => {});
    [last, isWaiting] = [performance.now(), false];
  }, 50);
}
