// The page of a study.

const percent = (fraction) => `${Number((100 * fraction).toPrecision(3))}%`;

/** Dolan and Moré's performance profile: the part of its cases that a scheduler ends within a gap of the best. */
function profileCard() {
  const widest = 1.04 * largest(data.profiles.map(({gaps}) => largest(gaps))) || 0.01;
  const series = data.profiles.map(({name, cases, gaps}, index) => {
    const steps = [...gaps].sort((a, b) => a - b).flatMap((gap, at) => [[gap, at / cases], [gap, (at + 1) / cases]]);
    return {name, colour: seriesColour(index), points: [[0, 0], ...steps, [widest, gaps.length / cases]]};
  });
  return card("Performance profiles",
    note("Higher and further left is better. A curve that ends below 100% belongs to a scheduler that failed somewhere."),
    lineChart(series,
      {title: "Gap to the best scheduler", low: 0, high: widest, ticks: roundTicks(0, widest, 8), format: percent},
      {title: "Instances within that gap", low: 0, high: 1, ticks: roundTicks(0, 1, 5), format: percent}),
    legend(series));
}

showPage(data.facts,
  card("Standings", table(data.standings),
    note("Means over the instances. ±95% is the confidence interval of the gap to the best scheduler. Of gain is the " +
      "part of the way from an instance's worst time to its best.")),
  profileCard(),
  data.published.rows.length > 0 && card("Beside the published values", table(data.published)),
  card("Times", table(data.times)),
  data.failures.length > 0 && card("Failures", factList(data.failures)));
