import type { JSX } from 'preact';
import { plural } from '../../extension/core/base/format';
import { describeValues } from '../../extension/core/report/format';
import type { Tuning } from '../../extension/core/report/report';
import {
  costOf,
  describeSetting,
  describeTuning,
  describeTuningDetails,
  hasOnlySizes,
} from '../../extension/core/text/describe';
import { SizeChart } from './size-chart';

const mostRows = 200;

/** The settings of one problem. */
function Ranking({
  tuning,
  problem,
  best: chosen,
}: {
  tuning: Tuning;
  problem?: number;
  best: Tuning['best'];
}): JSX.Element {
  const timed = tuning.settings
    .filter(({ time, otherProblem }) => time && otherProblem === problem)
    .map((setting) => ({ label: describeValues(setting.values), cost: costOf(tuning, setting) ?? 0, setting }))
    .sort((a, b) => a.cost - b.cost)
    .slice(0, mostRows);
  const most = timed.at(-1)?.cost ?? 1;
  const best = chosen && describeValues(chosen);
  return (
    <div class="scroller" role="list" tabIndex={0}>
      {timed.map(({ label, cost, setting }) => (
        <div key={label} class="lane" role="listitem">
          <div class="caption">
            <span class="code" title={label}>
              {label}
              {label === best && <b> best</b>}
            </span>
            <span class="quiet">{describeSetting(tuning, setting)} </span>
          </div>
          <div class="track">
            <i class={label === best ? 'best' : 'kernel'} style={{ width: `${(100 * cost) / most}%` }} />
          </div>
        </div>
      ))}
    </div>
  );
}

export function TuningView({ tuning }: { tuning: Tuning }): JSX.Element {
  const { settings, best, sizes, changes = [], otherProblems = [] } = tuning;
  const isRanked = !hasOnlySizes(tuning);
  const dropped = settings.filter(({ outcome }) => outcome !== 'timed');
  return (
    <section aria-label="Tuning">
      <h3>Tuning</h3>
      <p>{describeTuning(tuning).join(' · ')}</p>
      {changes.length > 0 && <p class="quiet">{describeTuningDetails(tuning)[0]}</p>}
      {sizes && <SizeChart sizes={sizes} />}
      {isRanked && <Ranking tuning={tuning} best={best} />}
      {(isRanked ? otherProblems : []).map((other, rank) => (
        <div key={rank}>
          <p class="quiet">Another size or problem, ranked by itself</p>
          <Ranking tuning={tuning} problem={rank} best={other.best} />
        </div>
      ))}
      {dropped.length > 0 && (
        <details>
          <summary>{plural(dropped.length, 'setting')} dropped</summary>
          {dropped.slice(0, mostRows).map(({ values, outcome, reason }, at) => (
            <p key={at}>
              <span class="code">{describeValues(values)}</span>{' '}
              {outcome === 'failed' ? 'failed' : 'changed the output'}: <span class="quiet">{reason}</span>
            </p>
          ))}
        </details>
      )}
    </section>
  );
}
