// A million trades through the four jobs, beside DuckDB-Wasm and hand-written loops.
// It runs in Node and in a page.
import { figure, geometricMean, ms, race } from './measure.mjs';
import { loops } from './peers/loops.mjs';
import { FORMS, JOBS, fingerprint, makeTrades, tumblehop } from './trades.mjs';

const AGAINST_DUCKDB = { objects: 3, columns: 3, csv: 2.5 };

export function compareJobs(api, duckdb) {
  const [trades, contenders] = [makeTrades(1e6), [tumblehop(api), duckdb, loops]];
  const [figures, all] = [[], []];
  for (const form of FORMS) {
    const data = trades(form);
    const times = Object.keys(JOBS).map(job => {
      const runs = contenders.map(contender => () => contender(job, form, data));
      if (new Set(runs.map(run => fingerprint(run()))).size > 1)
        throw new Error(`The results of ${job} from ${form} differ.`);
      const [ours, duck, byHand] = race(runs);
      return { form, job, ours, duck, byHand };
    });
    all.push(...times);
    const against = peer => [
      geometricMean(times.map(time => time[peer] / time.ours)),
      times.map(time => `${time.job} ${ms(time.ours)} to ${ms(time[peer])}`).join(', '),
    ];
    figures.push(
      figure(`Speed against DuckDB-Wasm, from ${form}`, ...against('duck'), {
        least: AGAINST_DUCKDB[form],
      }),
      figure(`Speed against hand-written loops, from ${form}`, ...against('byHand'), {
        least: 0.8,
      }),
    );
  }
  const [worst] = all.toSorted((a, b) => a.duck / a.ours - b.duck / b.ours);
  const detail = `${worst.job} from ${worst.form}`;
  return {
    figures: [
      ...figures,
      figure('The worst job against DuckDB-Wasm', worst.duck / worst.ours, detail, { least: 2 }),
    ],
    times: all,
  };
}
