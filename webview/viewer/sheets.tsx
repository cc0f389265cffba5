// What opens over the board: its settings, the list of keys, and a pattern's own comments.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { notARule, parseRule } from '../../extension/core/life/model/rule';
import type { BoardStatus } from '../../extension/core/life/viewer/viewer-protocol';
import type { Actions, Controls } from './actions';
import { send } from './host';
import { Icon } from './icons';

const edgeNames = { torus: 'Torus', dead: 'Dead', frozen: 'Frozen border' } as const;
const edgeKinds = ['torus', 'dead', 'frozen'] as const;

interface Field {
  value: string;
  onInput: (event: { currentTarget: { value: string } }) => void;
}

function BoardForm({ board, onDone }: { board: BoardStatus; onDone: () => void }): JSX.Element {
  const [texts, setTexts] = useState({
    ...{ width: String(board.width), height: String(board.height), rule: board.rule },
    ...{ edges: board.edges, seed: String(board.seed ?? '') },
  });
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector('input')?.focus(), []);
  const [refusal, setRefusal] = useState<string>();
  const isKernel = board.kernel !== undefined;
  const field = (name: keyof typeof texts): Field => ({
    value: texts[name],
    onInput: ({ currentTarget }) => {
      setTexts((before) => ({ ...before, [name]: currentTarget.value }));
    },
  });
  const apply = (event: Event): void => {
    event.preventDefault();
    if (!parseRule(texts.rule)) {
      setRefusal(notARule(texts.rule));
      return;
    }
    const edges = edgeKinds.find((kind) => kind === texts.edges) ?? board.edges;
    const seed = texts.seed === '' ? undefined : Number(texts.seed);
    send({
      type: 'settings',
      settings: { width: Number(texts.width), height: Number(texts.height), rule: texts.rule, edges, seed },
    });
    onDone();
  };
  return (
    <form ref={form} onSubmit={apply}>
      <label>
        Width <input type="number" required min={1} max={1e9} {...field('width')} />
      </label>
      <label>
        Height <input type="number" required min={1} max={1e9} {...field('height')} />
      </label>
      <p>Sizes: {board.sizes}.</p>
      <label>
        Rule <input type="text" required spellcheck={false} disabled={isKernel} {...field('rule')} />
      </label>
      {refusal !== undefined && <p role="alert">{refusal}</p>}
      <label>
        Edges
        <select disabled={isKernel} {...field('edges')}>
          {edgeKinds.map((kind) => (
            <option key={kind} value={kind}>
              {edgeNames[kind]}
            </option>
          ))}
        </select>
      </label>
      {isKernel && <p>The rule and the edges are the kernel's.</p>}
      <label>
        Seed <input type="number" min={0} max={2 ** 32 - 1} placeholder="none" {...field('seed')} />
      </label>
      <button type="submit">Apply</button>
      <p>A new seed starts a new soup.</p>
    </form>
  );
}

function KeyList({ actions }: { actions: Actions }): JSX.Element {
  return (
    <ul>
      {Object.values(actions)
        .flat()
        .map(({ label, keys: [key] }) => (
          <li key={key}>
            {label} <kbd>{key}</kbd>
          </li>
        ))}
    </ul>
  );
}

interface Props {
  name: NonNullable<Controls['sheet']>;
  board: BoardStatus;
  actions: Actions;
  onClose: () => void;
}

export function Sheet({ name, board, actions, onClose }: Props): JSX.Element {
  const { notes } = board;
  const sheets: Record<Props['name'], [title: string, content: ComponentChildren]> = {
    board: ['Board', <BoardForm board={board} onDone={onClose} />],
    keys: ['Keys', <KeyList actions={actions} />],
    notes: [
      notes?.name ?? '',
      <p class="comments">{notes?.comments.length ? notes.comments.join('\n') : 'It has no comments.'}</p>,
    ],
  };
  const [title, content] = sheets[name];
  return (
    <section class={`sheet ${name}`} role="dialog" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <button aria-label="Close" title="Close (Escape)" onClick={onClose}>
          <Icon name="close" />
        </button>
      </header>
      {content}
    </section>
  );
}
