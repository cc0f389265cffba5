import { render, type JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { describeProgram, describeResult } from '../../extension/core/text/describe';
import { nameLine } from '../../extension/core/text/profile-text';
import type { Results, ToResults } from '../../extension/core/text/results-protocol';
import { send, store, stored } from './host';
import { KernelView, type Subject } from './kernel';
import { TimelineView } from './timeline';
import '../page.css';
import './results.css';

/** Every kernel that ran, was tuned or has a history. */
function subjectsOf({ report, history, tunings }: Results): Subject[] {
  const kernels = (report?.kernels ?? [])
    .filter((kernel) => describeResult(kernel).length > 0)
    .sort((a, b) => (b.totalNs ?? 0) - (a.totalNs ?? 0));
  const names = [
    ...kernels.map(({ series, name }) => series ?? name),
    ...tunings.map(({ series }) => series),
    ...history.map(({ name }) => name),
  ];
  return Array.from(new Set(names), (name) => ({
    name,
    kernel: kernels.find((kernel) => (kernel.series ?? kernel.name) === name),
    series: history.find((series) => series.name === name),
    tuning: tunings.find(({ series }) => series === name),
  }));
}

function Page(): JSX.Element {
  const [results, setResults] = useState<Results>();
  const [wanted, setWanted] = useState(stored().series);
  const [paged, setPaged] = useState<Extract<ToResults, { type: 'values' }>[]>([]);
  const choose = (series: string): void => {
    store({ series });
    setWanted(series);
  };
  useEffect(() => {
    addEventListener('message', ({ data }: MessageEvent<ToResults>) => {
      if (data.type === 'focus') choose(data.series);
      else if (data.type === 'values')
        setPaged((earlier) => [
          data,
          ...earlier.filter(({ series, buffer }) => series !== data.series || buffer !== data.buffer),
        ]);
      else {
        if (data.results.isRunning || data.results.file !== stored().file) setPaged([]);
        store({ file: data.results.file });
        setResults(data.results);
      }
    });
    send({ type: 'ready' });
  }, []);

  if (!results) return <p class="quiet">Open a CUDA file to see its results.</p>;
  const { name, report, isRunning, notice } = results;
  const subjects = subjectsOf(results);
  const subject =
    subjects.find((one) => one.name === wanted) ??
    subjects.find((one) => one.name.split(' ')[0] === wanted) ??
    subjects[0];
  const error = report?.diagnostics.find(({ severity }) => severity === 'error');
  return (
    <main aria-busy={isRunning}>
      <header>
        <h1>{name}</h1>
        <span class="quiet" role="status">
          {isRunning ? 'Running…' : report?.device?.name}
        </span>
      </header>
      {notice !== undefined && (
        <p class="notice" role="alert">
          {notice}
        </p>
      )}
      {error && (
        <p class="notice error" role="alert">
          {error.line === undefined ? '' : `${nameLine({ ...error, line: error.line }, results.file)}: `}
          {error.message}
        </p>
      )}
      {report?.timeline && (
        <section aria-label="Timeline">
          <h2>Timeline</h2>
          <p>The program {describeProgram(report)}.</p>
          <TimelineView timeline={report.timeline} />
        </section>
      )}
      {subjects.length > 1 && (
        <nav aria-label="Kernels">
          {subjects.map((one) => (
            <button
              key={one.name}
              title={one.name}
              aria-pressed={one === subject}
              onClick={() => {
                choose(one.name);
              }}
            >
              {one.name}
            </button>
          ))}
        </nav>
      )}
      {subject ? (
        <KernelView
          key={`${results.file} ${subject.name}`}
          subject={subject}
          isProfiled={results.isProfiled}
          buffers={subject.kernel?.buffers?.map((one) => ({
            ...one,
            values:
              paged.find(({ series, buffer }) => series === subject.name && buffer === one.name)?.values ?? one.values,
          }))}
          remarks={report?.diagnostics.filter(
            ({ severity, file, line }) =>
              severity === 'warning' && file === subject.kernel?.file && line === subject.kernel?.line,
          )}
        />
      ) : (
        !isRunning &&
        !error &&
        !report?.timeline && (
          <p class="quiet">
            Nothing has been timed yet. Run the program, or give a kernel a launch directive and save.
          </p>
        )
      )}
    </main>
  );
}

render(<Page />, document.body);
