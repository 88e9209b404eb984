// An encounter's map. Fighters, terrain, zones, objects and the bounds move by dragging, or by the arrow keys.

import { button, h, svg } from "./dom.js";
import { listOf } from "./form.js";
import { store } from "./store.js";

const [WIDTH, HEIGHT] = [640, 300];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const middleOf = (spots) => [0, 1].map((axis) => (spots[0][axis] + spots.at(-1)[axis]) / 2);

// `report` is given the keys of the encounter that differ, such as { terrain: [...] }.
export function encounterMap(encounter, fighters, report) {
  // Key presses can outrun the server, so each move starts from the last one.
  const change = (keys) => (Object.assign(encounter, keys), report(keys));
  const itemsOf = (key) => listOf(encounter[key]);
  const areas = ["bounds", "terrain", "zones"].flatMap((key) => itemsOf(key).map((area, index) => ({ key, index, area })));
  const points = [...fighters.flatMap((each) => each.spots), ...itemsOf("objects").map((each) => each.at), ...areas.flatMap(({ area }) => [[area.x[0], area.y[0]], [area.x[1], area.y[1]]])];
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => [Math.min, Math.max].map((end) => end(...points.map((point) => point[axis]))));
  const scale = Math.min(WIDTH / (right - left + 40), HEIGHT / (top - bottom + 20));
  const [middleX, middleY] = [(left + right) / 2, (bottom + top) / 2];
  const spot = (x, y) => [WIDTH / 2 + (x - middleX) * scale, HEIGHT / 2 - (y - middleY) * scale];
  const replace = (key, index, keysFor) => {
    const item = { ...itemsOf(key)[index], ...keysFor(itemsOf(key)[index]) };
    change({ [key]: key === "bounds" ? item : itemsOf(key).with(index, item) });
  };

  // `move` is given whole feet along x and y.
  function movable(label, kind, move, ...children) {
    const element = svg("g", { class: kind, tabindex: 0, role: "button", "aria-label": label, "data-key": label }, svg("title", {}, label), children);
    element.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      move(...ARROWS[event.key].map((step) => step * (event.shiftKey ? 1 : 5)));
    };
    element.onpointerdown = (down) => {
      const pixels = scale * map.getScreenCTM().a;
      const feet = (event) => [Math.round((event.clientX - down.clientX) / pixels), Math.round((down.clientY - event.clientY) / pixels)];
      element.setPointerCapture(down.pointerId);
      element.onpointermove = (event) => element.setAttribute("transform", `translate(${feet(event)[0] * scale} ${-feet(event)[1] * scale})`);
      element.onpointerup = (event) => ((element.onpointermove = element.onpointerup = null), feet(event).some(Boolean) && move(...feet(event)));
    };
    return element;
  }

  function rectangle({ key, index, area }) {
    const [[x, y], [x2, y2]] = [spot(area.x[0], area.y[1]), spot(area.x[1], area.y[0])];
    const text = key === "terrain" ? `${Math.abs(area.height)} ft ${area.height < 0 ? "down" : "up"}` : (area.condition ?? "the edge");
    const name = key === "bounds" ? "the bounds" : `${key === "zones" ? "zone" : key} ${index + 1}`;
    const move = (dx, dy) => replace(key, index, (now) => ({ x: now.x.map((each) => each + dx), y: now.y.map((each) => each + dy) }));
    const resize = (dx, dy) => replace(key, index, (now) => ({ x: [now.x[0], Math.max(now.x[0] + 1, now.x[1] + dx)], y: [Math.min(now.y[1] - 1, now.y[0] + dy), now.y[1]] }));
    return [
      movable(`Move ${name}`, area.height < 0 ? "pit" : key, move, svg("rect", { x, y, width: x2 - x, height: y2 - y }), svg("text", { x: x + 4, y: y + 13 }, text)),
      movable(`Resize ${name}`, "corner", resize, svg("rect", { x: x2 - 5, y: y2 - 5, width: 10, height: 10 })),
    ];
  }

  function group({ side, index, who, spots }) {
    // The others on its side get places too, or their line would close up as this one leaves it.
    const move = (dx, dy) => {
      const own = fighters.filter((each) => each.side === side);
      encounter[side] = itemsOf(side).map((item, place) => ({ who: own[place].who, at: middleOf(own[place].spots), ...(typeof item === "object" && item) }));
      replace(side, index, (now) => ({ at: [now.at[0] + dx, now.at[1] + dy] }));
    };
    const [size, [x, y]] = [Math.max(4, Math.min(9, 2.3 * scale)), spot(...middleOf(spots))];
    const tokens = spots.map((each) => svg("rect", { x: spot(...each)[0] - size, y: spot(...each)[1] - size, width: 2 * size, height: 2 * size, rx: side === "party" ? size : 1 }));
    const beside = { x: x + (side === "party" ? -size - 4 : size + 4), y: y + 4, "text-anchor": side === "party" ? "end" : "start" };
    const above = { x, y: spot(...spots.at(-1))[1] - size - 4, "text-anchor": "middle" };
    return movable(`Move ${who} (${side} ${index + 1})`, side, move, tokens, svg("text", spots.length > 1 ? above : beside, who));
  }

  function object(thing, index) {
    const [x, y] = spot(...thing.at);
    const move = (dx, dy) => replace("objects", index, (now) => ({ at: [now.at[0] + dx, now.at[1] + dy] }));
    return movable(`Move ${thing.item} (object ${index + 1})`, "object", move, svg("rect", { x: x - 4, y: y - 4, width: 8, height: 8 }), svg("text", { x: x + 7, y: y + 4 }, thing.item));
  }

  const square = 5 * Math.ceil(2 / scale);
  const [originX, originY] = spot(0, 0);
  const pattern = svg("pattern", { id: "squares", x: originX, y: originY, width: square * scale, height: square * scale, patternUnits: "userSpaceOnUse" }, svg("path", { d: `M${square * scale} 0H0V${square * scale}` }));
  const map = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: "map", role: "group", "aria-label": "The map" }, pattern, svg("rect", { width: WIDTH, height: HEIGHT, fill: "url(#squares)" }), areas.map(rectangle), fighters.map(group), itemsOf("objects").map(object));

  const { names } = store.contents;
  const [x, y] = [Math.round(middleX), Math.round(middleY)];
  const box = { x: [x - 5, x + 5], y: [y - 10, y + 10] };
  const adder = (label, key, item) => button(label, () => change({ [key]: [...itemsOf(key), item] }));
  const last = (side) => fighters.findLast((each) => each.side === side);
  const another = (side) => ({ who: last(side).who.split(":")[0], at: [last(side).spots.at(-1)[0], last(side).spots.at(-1)[1] + 5] });
  return [
    map,
    h("p", { class: "links" }, adder("Add an ally", "party", another("party")), adder("Add a foe", "foes", another("foes")), adder("Add terrain", "terrain", { ...box, height: 10 }), names.conditions[0] && adder("Add a zone", "zones", { condition: names.conditions[0], ...box })),
    h("p", { class: "muted" }, `Drag anything, or Tab to it and use the arrow keys: 5 ft, or 1 ft with Shift. A square is ${square} ft. Names, heights and conditions are in the form below.`),
  ];
}
