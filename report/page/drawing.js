// Paints the axis and the tracks. The work for a frame grows with the steps, but the painting only with the pixels.

const gutter = 132;
const rightMargin = 12;
const mostArrows = 300;

/** The times `from` and `to` across a canvas of some width. */
class Scale {
  constructor(from, to, width) {
    Object.assign(this, {from, to, width, right: width - rightMargin});
    this.perPixel = (to - from) / Math.max(this.right - gutter, 1);
    this.ticks = roundTicks(from, to, Math.max((this.right - gutter) / 100, 1));
  }

  x(time) { return gutter + (time - this.from) / this.perPixel; }

  time(x) { return this.from + (x - gutter) * this.perPixel; }

  /** Canvases lose precision far outside their edges. */
  clampedX(time) { return Math.min(Math.max(this.x(time), gutter - 4), this.right + 4); }
}

class Painter {
  constructor(canvas, scale, height) {
    const ratio = window.devicePixelRatio;
    canvas.width = Math.round(scale.width * ratio);
    canvas.height = Math.round(height * ratio);
    canvas.style.height = `${height}px`;
    const style = getComputedStyle(canvas);
    const colours = {};
    this.colour = (name) => (colours[name] ??= style.getPropertyValue(`--${name}`));
    this.context = canvas.getContext("2d");
    this.context.scale(ratio, ratio);
    this.context.textBaseline = "middle";
    this.setFont("12px");
    Object.assign(this, {scale, height});
  }

  setFont(size) { this.context.font = `${size} system-ui, sans-serif`; }

  box(colour, x, y, width, height) {
    this.context.fillStyle = this.colour(colour);
    this.context.fillRect(x, y, width, height);
  }

  text(colour, words, x, y, room = Infinity) {
    const {context} = this;
    const width = context.measureText(words).width;
    const kept = Math.floor(words.length * room / width) - 2;
    if (width > room && kept < 3) return;
    context.fillStyle = colour.startsWith("#") ? colour : this.colour(colour);
    context.fillText(width > room ? `${words.slice(0, kept)}…` : words, x, y, Math.min(width, room));
  }

  arrow(colour, x1, y1, x2, y2) {
    const {context} = this;
    const bend = Math.min(Math.max((x2 - x1) / 2, 14), 60);
    context.strokeStyle = context.fillStyle = this.colour(colour);
    context.beginPath();
    context.moveTo(x1, y1);
    context.bezierCurveTo(x1 + bend, y1, x2 - bend - 4, y2, x2 - 4, y2);
    context.stroke();
    context.beginPath();
    context.moveTo(x2 + 1, y2);
    context.lineTo(x2 - 5, y2 - 3);
    context.lineTo(x2 - 5, y2 + 3);
    context.fill();
  }
}

function paintAxis(canvas, scale) {
  const painter = new Painter(canvas, scale, 24);
  painter.box("rule", gutter, 23, scale.right - gutter, 1);
  for (const tick of scale.ticks) {
    const x = Math.round(scale.x(tick));
    painter.box("faint", x, 8, 1, 16);
    if (x + 50 < scale.width) painter.text("faint", formatTime(tick, 12), x + 5, 13);
  }
}

function paintFrame(painter, {track, layout, title}) {
  const {scale} = painter;
  painter.setFont("600 13px");
  painter.text("ink", `${title}   ${formatTime(track.makespan)}`, 0, titleHeight / 2 + 2, scale.width);
  painter.setFont("12px");
  const plots = layout.memory.map((plot) => ({...plot, name: `${plot.use.device} memory`}));
  for (const {name, top, height, peak} of [...layout.lanes, ...plots]) {
    painter.box("lane", gutter, top, scale.right - gutter, height);
    painter.text("faint", name, 0, top + height / 2 - (peak ? 7 : 0), gutter - 10);
    if (peak) painter.text("faint", `peak ${formatSize(peak)}`, 0, top + height / 2 + 8, gutter - 10);
  }
  for (const tick of scale.ticks)
    painter.box("rule", Math.round(scale.x(tick)), titleHeight, 1, layout.height - titleHeight - 2 * laneGap);
}

/** Calls `paint(step, x, width)` for the steps in view, except those that end in a pixel which is painted already. */
function forVisible(scale, track, steps, paint) {
  let reached = -Infinity;
  for (const step of steps) {
    if (track.start[step] > scale.to) break;
    if (track.end[step] < scale.from) continue;
    const right = scale.clampedX(track.end[step]);
    if (right <= reached) continue;
    const left = scale.clampedX(track.start[step]);
    if (right - left >= 3) {
      paint(step, left, right - left - 1);
      reached = right - 1;
    } else {
      reached = Math.max(Math.ceil(right), Math.floor(left) + 1);
      paint(step, Math.floor(left), reached - Math.floor(left));
    }
  }
}

function paintSteps(painter, {track, layout, critical, matches}, showCritical) {
  const {scale, context} = painter;
  const steps = data.steps[track.steps];
  for (const {steps: members, top, height} of layout.rows) {
    const paint = (step, x, width) => {
      painter.box(steps.kind[step], x, top, width, height - 1);
      const textX = Math.max(x, gutter) + 5;
      if (height >= 14 && width > 24)
        painter.text("#fff", steps.name[step], textX, top + height / 2 - 0.5, x + width - textX - 3);
    };
    context.globalAlpha = matches ? 0.2 : 1;
    forVisible(scale, track, members, paint);
    context.globalAlpha = 1;
    if (matches) forVisible(scale, track, members.filter((step) => matches[step]), paint);
    if (!showCritical) continue;
    const thickness = height >= 14 ? 3 : 2;
    forVisible(scale, track, members.filter((step) => critical.has(step)),
      (step, x, width) => painter.box("critical", x, top + height - 1 - thickness, width, thickness));
  }
}

/** A pixel shows the highest level within it. */
function paintMemory(painter, {use, peak, top, height}) {
  const {scale} = painter;
  let next = 0;
  let level = 0;
  painter.context.globalAlpha = 0.6;
  for (let x = gutter; x < scale.right; ++x) {
    while (use.time[next] <= scale.time(x)) level = use.bytes[next++];
    let highest = level;
    while (use.time[next] < scale.time(x + 1)) highest = Math.max(highest, level = use.bytes[next++]);
    const filled = (height - 2) * highest / peak;
    painter.box("memory", x, top + height - filled, 1, filled);
  }
  painter.context.globalAlpha = 1;
}

/** Gives whether there were few enough in view to draw them all. Those of the focused step are always drawn. */
function paintArrows(painter, {track, layout}, focus, showAll) {
  const {scale, context} = painter;
  const {edgeFrom, edgeTo} = data.steps[track.steps];
  const middle = (step) => layout.rowOf[step].top + layout.rowOf[step].height / 2;
  const draw = (colour, from, to) => {
    if (!layout.rowOf[from] || !layout.rowOf[to]) return;
    const far = (time) => Math.min(Math.max(scale.x(time), -1e4), 1e4);
    painter.arrow(colour, far(track.end[from]) - 1, middle(from), far(track.start[to]), middle(to));
  };
  const inView = (time) => time >= scale.from && time <= scale.to;
  const visible = [];
  const focused = [];
  edgeFrom.forEach((from, edge) => {
    const to = edgeTo[edge];
    if (from === focus || to === focus) focused.push(edge);
    const between = showAll && layout.rowOf[from] !== layout.rowOf[to];
    if (between && (inView(track.end[from]) || inView(track.start[to]))) visible.push(edge);
  });
  context.globalAlpha = focus === undefined ? 0.45 : 0.15;
  if (visible.length <= mostArrows) for (const edge of visible) draw("ink", edgeFrom[edge], edgeTo[edge]);
  context.globalAlpha = 1;
  context.lineWidth = 1.5;
  for (const edge of focused.slice(0, mostArrows)) draw("ink", edgeFrom[edge], edgeTo[edge]);
  if (focus !== undefined && track.cause[focus] !== null) draw("critical", track.cause[focus], focus);
  return visible.length <= mostArrows;
}

/** Paints a view {canvas, title, track, layout, critical, matches}, and gives whether all of its arrows fitted. */
function paintTrack(view, scale, {focus, showCritical, showArrows}) {
  const {track, layout} = view;
  const painter = new Painter(view.canvas, scale, layout.height);
  const {context} = painter;
  paintFrame(painter, view);
  context.beginPath();
  context.rect(gutter, 0, scale.right - gutter + 1, layout.height);
  context.clip();
  paintSteps(painter, view, showCritical);
  for (const plot of layout.memory) paintMemory(painter, plot);
  painter.box("faint", Math.round(scale.clampedX(track.makespan)), titleHeight - 4, 1, layout.height - titleHeight);
  const fitted = paintArrows(painter, view, focus, showArrows);
  const row = layout.rowOf[focus];
  if (row) {
    const left = scale.clampedX(track.start[focus]);
    context.strokeStyle = painter.colour("ink");
    context.strokeRect(left, row.top, Math.max(scale.clampedX(track.end[focus]) - left - 1, 1), row.height - 1);
  }
  return fitted;
}
