// Where each step of a track goes: a lane for each engine or stream, with rows for steps that run side by side.

const mostLanes = 48;
const mostRows = 16;
const titleHeight = 30;
const laneGap = 4;
const memoryHeight = 36;

/** Named groups of step numbers. Those beyond `mostLanes` share the last one. */
function groupSteps(track, by) {
  const steps = data.steps[track.steps];
  const groups = new Map();
  if (by === "engine") {
    for (const {id, name} of track.engines) groups.set(id, {name, members: []});
  } else {
    for (const stream of [...new Set(steps.stream)].sort((a, b) => a - b))
      groups.set(stream, {name: `stream ${stream}`, members: []});
  }
  steps[by].forEach((key, step) => {
    if (by === "stream" || steps.kind[step] !== "sync") groups.get(key).members.push(step);
  });
  const all = [...groups.values()];
  if (all.length <= mostLanes) return all;
  const rest = all.splice(mostLanes - 1);
  return [...all, {name: `${rest.length} more`, members: rest.flatMap((group) => group.members)}];
}

/** Each step takes the first row that is free, or when there are too many rows the one that is free soonest. */
function packRows(track, members) {
  const rows = [];
  for (const step of members.sort((a, b) => track.start[a] - track.start[b] || a - b)) {
    const slack = 0.02 * (track.end[step] - track.start[step]); // measured neighbours overlap a little
    let row = rows.find(({freeFrom}) => freeFrom <= track.start[step] + slack);
    if (!row && rows.length < mostRows) rows.push(row = {freeFrom: 0, steps: []});
    row ??= rows.reduce((a, b) => (b.freeFrom < a.freeFrom ? b : a));
    row.steps.push(step);
    row.freeFrom = Math.max(row.freeFrom, track.end[step]);
  }
  return rows;
}

/** Lanes, rows and memory plots with their `top` and `height` in pixels, and the row of each step. */
function layOut(track, by) {
  const groups = groupSteps(track, by);
  const layout = {lanes: [], rows: [], memory: [], rowOf: new Array(track.start.length), height: titleHeight};
  for (const {name, members} of groups) {
    const rows = packRows(track, members);
    const height = Math.max(6, Math.min(groups.length > 12 ? 16 : 26, Math.floor(64 / rows.length)));
    const top = layout.height;
    for (const row of rows) {
      layout.rows.push(Object.assign(row, {top: layout.height, height}));
      for (const step of row.steps) layout.rowOf[step] = row;
      layout.height += height;
    }
    layout.lanes.push({name, top, height: layout.height - top});
    layout.height += laneGap;
  }
  for (const use of track.memory) {
    layout.memory.push({use, peak: largest(use.bytes), top: layout.height, height: memoryHeight});
    layout.height += memoryHeight + laneGap;
  }
  layout.height += laneGap;
  return layout;
}

/** The step in the row at height `y` that is nearest to `time`, if one is within `reach`. */
function stepAt(track, layout, time, y, reach) {
  let nearest;
  for (const step of layout.rows.find(({top, height}) => y >= top && y < top + height)?.steps ?? []) {
    const distance = Math.max(track.start[step] - time, time - track.end[step], 0);
    if (distance <= reach) [nearest, reach] = [step, distance];
  }
  return nearest;
}

const bytesAt = (use, time) => use.bytes[use.time.findLastIndex((from) => from <= time)] ?? 0;
