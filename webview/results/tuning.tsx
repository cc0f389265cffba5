import type { JSX } from 'preact';
import { plural } from '../../extension/core/base/format';
import { describeValues, formatTiming } from '../../extension/core/report/format';
import type { Tuning } from '../../extension/core/report/report';
import { describeTuning, describeTuningDetails, emulatedLabel, hasOnlySizes } from '../../extension/core/text/describe';
import { SizeChart } from './size-chart';

const mostRows = 200;

/** The settings of one problem. */
function Ranking({ settings, best: chosen }: Pick<Tuning, 'settings' | 'best'>): JSX.Element {
  const timed = settings
    .flatMap(({ values, time }) => (time ? { label: describeValues(values), time } : []))
    .sort((a, b) => a.time.medianNs - b.time.medianNs)
    .slice(0, mostRows);
  const slowestNs = timed.at(-1)?.time.medianNs ?? 1;
  const best = chosen && describeValues(chosen);
  return (
    <div class="scroller" role="list" tabIndex={0}>
      {timed.map(({ label, time }) => (
        <div key={label} class="lane" role="listitem">
          <div class="caption">
            <span class="code" title={label}>
              {label}
              {label === best && <b> best</b>}
            </span>
            <span class="quiet">
              {formatTiming(time)}
              {emulatedLabel(time)}
            </span>
          </div>
          <div class="track">
            <i class={label === best ? 'best' : 'kernel'} style={{ width: `${(100 * time.medianNs) / slowestNs}%` }} />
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
  const settingsOf = (problem?: number): Tuning['settings'] =>
    settings.filter(({ otherProblem }) => otherProblem === problem);
  return (
    <section aria-label="Tuning">
      <h3>Tuning</h3>
      <p>{describeTuning(tuning).join(' · ')}</p>
      {changes.length > 0 && <p class="quiet">{describeTuningDetails(tuning)[0]}</p>}
      {sizes && <SizeChart sizes={sizes} />}
      {isRanked && <Ranking settings={settingsOf()} best={best} />}
      {(isRanked ? otherProblems : []).map((other, rank) => (
        <div key={rank}>
          <p class="quiet">Another size or problem, ranked by itself</p>
          <Ranking settings={settingsOf(rank)} best={other.best} />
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
