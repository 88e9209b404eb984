// Steps through a replay. player.py makes the playback. Names are only ever set as text.
for (const player of document.querySelectorAll(".player:not([data-ready])")) {
  player.dataset.ready = "";
  const playback = JSON.parse(player.dataset.playback);
  const { steps, turns, cast } = playback;
  const part = (name) => player.querySelector(`.${name}`);
  const slider = part("seek");
  let at = 0;
  let playing = null;

  const build = (space) => (parent, tag, attributes = {}, text = null) => {
    const element = parent.appendChild(document.createElementNS(space, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    if (text !== null) element.textContent = text;
    return element;
  };
  const html = build(player.namespaceURI);
  const svg = build(part("map").namespaceURI);
  const turnOf = (step) => turns.findLastIndex((turn) => turn.first <= step);
  const endOf = (turn) => (turns[turn + 1]?.first ?? steps.length) - 1;

  // Those who might have been summoned, but never were, get no number.
  const appear = [...new Set(steps.flatMap((step) => Object.keys(step.fighters).map(Number)))].sort((a, b) => a - b);
  const numberOf = (who) => appear.indexOf(who) + 1;

  const stands = (fighter) => fighter.health > 0 && !fighter.gone;
  const [bounds] = playback.bounds;

  function stateAt(last, from = last) {
    const state = { fighters: {}, objects: playback.objects.map((thing) => [thing.x, thing.y]), zones: {}, seen: [] };
    for (let index = 0; index <= last; index++) {
      for (const [who, change] of Object.entries(steps[index].fighters)) {
        state.fighters[who] = { conditions: [], ...state.fighters[who], ...change };
        if (index > from) state.seen.push(state.fighters[who]);
      }
      Object.assign(state.objects, steps[index].objects);
      Object.assign(state.zones, steps[index].zones);
      if (index === from) state.seen.push(...Object.values(state.fighters).filter(stands));
    }
    return state;
  }

  function frameAround(seen) {
    const span = (axis) => seen.reduce(([low, high], each) => [Math.min(low, each[axis]), Math.max(high, each[axis])], [Infinity, -Infinity]);
    const [[left, right], [bottom, top]] = seen.length ? [span("x"), span("y")] : [[0, 0], [0, 0]];
    const width = Math.max(40, (right - left) * 1.15 + 6, ((top - bottom) * 1.15 + 8) * 1.5);
    return { x: (left + right - width) / 2, y: -(bottom + top + width / 1.5) / 2, width, height: width / 1.5 };
  }
  const frame = (first, last) => frameAround(stateAt(last, first).seen);
  // A small ground is shown whole. Of a larger one, only the part that the fight uses is shown.
  const groundFrame = bounds && frameAround([{ x: bounds.left, y: bounds.bottom }, { x: bounds.right, y: bounds.top }]);
  const wholeFrame = groundFrame?.width <= 110 ? groundFrame : frame(0, steps.length - 1);

  const shifts = Array.from({ length: 61 }, (_, index) => 4 * (index - 30));
  const nudges = shifts.flatMap((dx) => shifts.map((dy) => [dx, dy])).sort((a, b) => Math.hypot(...a) - Math.hypot(...b));

  function drawMap(state, turn) {
    // A long chase would shrink everyone to dots, so the view then follows it round by round.
    const round = turns.map((each, index) => (each.round === turns[turn].round ? index : -1)).filter((index) => index >= 0);
    const view = wholeFrame.width <= 110 ? wholeFrame : frame(turns[round[0]].first, endOf(round.at(-1)));
    const map = part("map");
    const scale = 480 / view.width;
    const spot = (x, y) => [(x - view.x) * scale, (-y - view.y) * scale];
    map.replaceChildren();
    const rectangle = (area, kind, text, atFoot = false) => {
      const corner = bounds ? [Math.max(area.left, bounds.left), Math.min(area.top, bounds.top)] : [area.left, area.top];
      const [left, top] = spot(...corner).map((edge) => Math.max(edge, -2));
      const [right, bottom] = spot(area.right, area.bottom);
      if (right <= left || bottom <= top) return;
      svg(map, "rect", { x: left, y: top, width: right - left, height: bottom - top, class: kind });
      const foot = Math.min(bottom, 320, bounds ? spot(0, bounds.bottom)[1] : 320);
      svg(map, "text", { x: left + 5, y: atFoot ? foot - 6 : top + 15, class: "note" }, text);
    };
    for (const area of playback.terrain) {
      const kind = area.height > 0 ? "ledge" : area.height < 0 ? "pit" : "level";
      rectangle(area, kind, `${Math.abs(area.height)} ft ${area.height < 0 ? "down" : "up"}`);
    }
    for (const zone of playback.zones) rectangle(zone, "zone", zone.condition, true);
    for (const zone of Object.values(state.zones).filter(Boolean)) {
      const centre = zone.follows === null ? zone : state.fighters[zone.follows];
      if (centre !== zone && !stands(centre)) continue;
      const [cx, cy] = spot(centre.x, centre.y);
      svg(map, "circle", { cx, cy, r: zone.radius * scale, class: centre === zone ? "zone" : "zone aura" });
      svg(map, "text", { x: cx, y: Math.max(12, cy - zone.radius * scale + 13), class: "note middle" }, zone.condition);
    }
    for (const { who, corners } of steps[at].areas) {
      svg(map, "polygon", { points: corners.map((corner) => spot(...corner)).join(" "), class: `area ${cast[who].side}` });
    }
    const square = view.width <= 110 ? 5 : 10 ** Math.ceil(Math.log10(view.width / 30));
    const lines = (from, length, draw) => {
      for (let feet = Math.ceil(from / square) * square; feet < from + length; feet += square) draw((feet - from) * scale);
    };
    lines(view.x, view.width, (x) => svg(map, "line", { x1: x, x2: x, y1: 0, y2: 320, class: "rule" }));
    lines(view.y, view.height, (y) => svg(map, "line", { x1: 0, x2: 480, y1: y, y2: y, class: "rule" }));
    if (bounds) {
      const [[left, top], [right, bottom]] = [spot(bounds.left, bounds.top), spot(bounds.right, bounds.bottom)];
      const [x1, y1, x2, y2] = [Math.max(left, -4), Math.max(top, -4), Math.min(right, 484), Math.min(bottom, 324)];
      const outside = svg(map, "path", { d: `M-8 -8H488V328H-8Z M${x1} ${y1}H${x2}V${y2}H${x1}Z`, class: "beyond" });
      svg(outside, "title", {}, "The ground ends here");
    }
    svg(map, "text", { x: 475, y: 314, class: "note end" }, `a square is ${square} ft`);
    state.objects.forEach((place, index) => {
      if (!place) return;
      const [x, y] = spot(...place);
      svg(map, "rect", { x: x - 4, y: y - 4, width: 8, height: 8, class: "object" });
      svg(map, "text", { x: x + 7, y: y + 4, class: "note" }, playback.objects[index].item);
    });
    // Fighters do not block each other, so a token takes the nearest free place, with a line back to its spot.
    const places = {};
    const radius = appear.length > 16 ? 8 : 10;
    const [across, down] = [2 * radius + 2, 2 * radius + 8];
    const isFree = ([x, y]) => Object.values(places).every((other) => Math.abs(x - other[0]) >= across || Math.abs(y - other[1]) >= down);
    const isInView = ([x, y]) => x >= radius && x <= 480 - radius && y >= radius && y <= 320 - radius - 6;
    for (const [who, fighter] of Object.entries(state.fighters).filter(([, fighter]) => stands(fighter))) {
      const [x1, y1] = spot(fighter.x, fighter.y);
      const [x2, y2] = (places[who] = nudges.map(([dx, dy]) => [x1 + dx, y1 + dy]).find((each) => isInView(each) && isFree(each)) ?? [x1, y1]);
      if (Math.hypot(x2 - x1, y2 - y1) > radius) svg(map, "line", { x1, y1, x2, y2, class: "tether" });
    }
    const placeOf = (who) => places[who] ?? spot(state.fighters[who].x, state.fighters[who].y);
    if (steps[at].aim) {
      const [[x1, y1], [x2, y2]] = steps[at].aim.map(placeOf);
      svg(map, "line", { x1, y1, x2, y2, class: "aim" });
    }
    for (const who of Object.keys(state.fighters).map(Number).sort((a, b) => (a in places) - (b in places))) {
      if (state.fighters[who].gone) continue;
      const marks = [cast[who].side, who in places ? "" : "out", who === steps[at].who ? "acting" : ""];
      const token = svg(map, "g", { transform: `translate(${placeOf(who)})`, class: `token ${marks.join(" ")}` });
      const size = { x: -radius, y: -radius, width: 2 * radius, height: 2 * radius };
      svg(token, "rect", { ...size, rx: cast[who].side === "party" ? radius : 2 });
      svg(token, "text", { y: radius * 0.4, "font-size": radius * 1.15 }, numberOf(who));
      svg(token, "title", {}, cast[who].fighter);
      if (!(who in places)) continue;
      const bar = { x: -radius, y: radius + 2, height: 4 };
      svg(token, "rect", { ...bar, width: 2 * radius, class: "lost" });
      svg(token, "rect", { ...bar, width: 2 * radius * Math.min(1, state.fighters[who].health / cast[who].max_health), class: "health" });
    }
  }

  function drawCast(state, acting) {
    part("cast").replaceChildren();
    for (const who of appear.filter((who) => who in state.fighters)) {
      const [fighter, sheet] = [state.fighters[who], cast[who]];
      const row = html(part("cast"), "li", { class: `${sheet.side} ${stands(fighter) ? "" : "out"}` });
      html(row, "span", { class: "badge" }, numberOf(who));
      html(row, "b", {}, sheet.fighter);
      const stamina = playback.has_stamina ? `, ${fighter.stamina} stamina` : "";
      html(row, "span", { class: "figures" }, `${fighter.health}/${sheet.max_health} health${stamina}`);
      html(html(row, "span", { class: "gauge" }), "span", { style: `width: ${(100 * fighter.health) / sheet.max_health}%` });
      const height = fighter.z ? [`${Math.abs(fighter.z)} ft ${fighter.z < 0 ? "down" : "up"}`] : [];
      // What refills in every turn is shown only for the fighter whose turn it is.
      const pools = playback.resources.filter((pool) => pool.fighter === sheet.fighter && (pool.refill !== "turn" || who === acting));
      const amounts = pools.map((pool) => `${pool.resource} ${fighter.resources[pool.resource]}/${pool.max}`);
      if (amounts.length && stands(fighter)) html(row, "small", { class: "pools" }, amounts.join(", "));
      html(row, "small", {}, stands(fighter) ? [...fighter.conditions, ...height].join(", ") : fighter.gone ?? "out");
    }
  }

  function drawClock(turn) {
    const { bars, seconds, who } = turns[turn];
    const length = Math.max(seconds, ...bars.map((bar) => bar.to), 0.05);
    const share = (time) => `${(100 * time) / length}%`;
    const lanes = [];
    part("lanes").replaceChildren();
    for (const bar of bars.toSorted((a, b) => (b.who === who) - (a.who === who))) {
      // A skill that takes none of the turn's time, such as another's Halt, still needs room for its name.
      const to = Math.max(bar.to, bar.from + length / 7);
      let lane = lanes.find((each) => each.who === bar.who && each.to <= bar.from);
      if (!lane) {
        const row = html(part("lanes"), "div", { class: "lane" });
        html(row, "span", {}, cast[bar.who].fighter);
        lanes.push((lane = { who: bar.who, track: html(row, "div") }));
      }
      lane.to = to;
      const marks = [cast[bar.who].side, bar.step > at ? "later" : "", bar.lost ? "lost" : "", bar.to === bar.from ? "instant" : ""];
      const style = `left: ${share(bar.from)}; width: ${share(bar.to - bar.from)}`;
      const button = html(lane.track, "button", { class: marks.join(" "), style, title: bar.skill }, bar.skill);
      button.onclick = () => go(bar.step);
    }
    const ruler = html(part("lanes"), "div", { class: "lane ruler" });
    html(ruler, "span", {}, "seconds");
    const track = html(ruler, "div");
    const stride = length <= 5 ? 0.5 : Math.ceil(length / 10);
    for (let time = 0; time <= length; time += stride) html(track, "i", { style: `left: ${share(time)}` }, time);
    html(track, "u", { style: `left: ${share(steps[at].time)}; height: ${1.6 * lanes.length + 0.3}rem` });
  }

  function drawLog(turn) {
    part("log").replaceChildren();
    for (let index = turns[turn].first; index <= endOf(turn); index++) {
      const line = html(part("log"), "li", { class: index === at ? "now" : index > at ? "later" : "" }, steps[index].text);
      line.onclick = () => go(index);
    }
    part("log").scrollTop = part("now").offsetTop - part("log").clientHeight / 2;
  }

  function go(step) {
    at = slider.value = Math.max(0, Math.min(step, steps.length - 1));
    const [state, turn] = [stateAt(at), turnOf(at)];
    const { who, round } = turns[turn];
    if (part("lanes")?.contains(document.activeElement)) player.focus({ preventScroll: true });
    part("heading").textContent = who === null ? "Initiative" : `Round ${round}: ${cast[who].fighter}'s turn`;
    drawMap(state, turn);
    drawCast(state, who);
    if (playback.has_seconds) drawClock(turn);
    drawLog(turn);
    if (playing && at === steps.length - 1) moves.play();
  }

  const moves = {
    earlier: () => go(turns[turnOf(Math.max(0, at - 1))].first),
    back: () => go(at - 1),
    on: () => go(at + 1),
    later: () => go(endOf(turnOf(at)) + 1),
    play() {
      if (!playing && at === steps.length - 1) go(0);
      playing = playing ? clearInterval(playing) : setInterval(moves.on, 700);
      player.querySelector("[data-move=play]").textContent = playing ? "Pause" : "Play";
    },
  };
  for (const button of player.querySelectorAll("[data-move]")) button.onclick = moves[button.dataset.move];
  // The keys work on the replay that has the focus, or on a page of our own, on the first one in view.
  document.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: moves.back, ArrowRight: moves.on, PageUp: moves.earlier, PageDown: moves.later }[event.key];
    const isInSight = (each) => each.checkVisibility() && each.getBoundingClientRect().bottom > 80 && each.getBoundingClientRect().top < innerHeight - 80;
    const isPage = document.body.matches(".sim") && !event.target.matches("input, textarea, select");
    const meant = event.target.closest?.(".player") ?? (isPage && [...document.querySelectorAll(".player")].find(isInSight));
    if (move && meant === player && !(event.altKey || event.metaKey)) event.preventDefault(), event.stopPropagation(), move();
  }, true);
  if (!playback.has_seconds) part("lanes").remove();
  slider.max = steps.length - 1;
  slider.oninput = () => go(Number(slider.value));
  player.hidden = false;
  go(turns[1]?.first ?? 0);
}
