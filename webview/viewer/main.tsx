// The Life viewer's page.
import { render, type JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Point } from '../../extension/core/life/model/board';
import type { View } from '../../extension/core/life/model/frame';
import type { Notice, ViewerStatus } from '../../extension/core/life/viewer/viewer-protocol';
import { actionsFor, type Controls, type Situation } from './actions';
import { Figures } from './figures';
import { listenToHost, send, store, stored } from './host';
import { listenToKeyboard } from './keyboard';
import { NoticeBox } from './notice';
import { Overlay } from './overlay';
import { listenToPointer } from './pointer';
import { Sheet } from './sheets';
import { Stage } from './stage';
import { Tallier, type Tally } from './tally';
import { Rail, Toolbar } from './toolbar';
import './viewer.css';
import './sheets.css';

const firstControls: Controls = { tool: 'pan', ages: false, graph: true, launchGrid: false, ...stored().looks };

function Viewer(): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [stage, setStage] = useState<Stage>();
  const [trouble, setTrouble] = useState<Notice>();
  const [status, setStatus] = useState<ViewerStatus>({ isPlaying: true, speed: 30 });
  const [{ counts, census }, setTally] = useState<Tally>({ census: [] });
  const [controls, setControls] = useState(firstControls);
  const [view, setView] = useState<View>();
  const [hover, setHover] = useState<Point>();

  const change = (to: Partial<Controls>): void => {
    setControls((before) => ({ ...before, ...to }));
  };
  const pasteAt = (): Point => stage?.cellAt(hover) ?? { x: 0, y: 0 };
  const situation: Situation = { status, generation: counts?.generation ?? 0, stage, controls, change, pasteAt };
  const latest = useRef(situation);
  latest.current = situation;

  useEffect(() => {
    let made: Stage | undefined;
    try {
      if (canvas.current) made = new Stage(canvas.current, setView);
    } catch (error) {
      setTrouble({ tone: 'error', text: error instanceof Error ? error.message : String(error) });
    }
    setStage(made);
    const onSelect = (selection: Controls['selection']): void => {
      change({ selection });
    };
    if (made) listenToPointer(made, { tool: () => latest.current.controls.tool, onHover: setHover, onSelect });
    listenToKeyboard(() => latest.current);
    const tally = new Tallier(setTally);
    listenToHost((message) => {
      switch (message.type) {
        case 'follow':
          store({ followed: message.followed });
          break;
        case 'keep':
          store({ kept: message.kept });
          break;
        case 'focus':
          made?.focus(message.area);
          break;
        case 'census':
          made?.forgetAges();
          tally.restart(message.census);
          break;
        case 'frame':
          made?.show(message);
          tally.add(message);
          break;
        case 'status':
          if (message.status.board) made?.setBoard(message.status.board);
          setStatus(message.status);
      }
    });
    send({ type: 'ready', kept: stored().kept });
  }, []);

  const { ages, graph, launchGrid, sheet, tool } = controls;
  useEffect(() => {
    store({ looks: { ages, graph, launchGrid } });
  }, [ages, graph, launchGrid]);
  useEffect(() => stage?.showAges(ages), [stage, ages]);

  const { board } = status;
  const actions = actionsFor(situation);
  const notice = trouble ?? status.notice ?? (board ? undefined : { tone: 'info', text: 'Getting the board ready…' });
  const noticeBox = notice && <NoticeBox notice={notice} canDismiss={board !== undefined && !trouble} />;
  const closeSheet = (): void => {
    change({ sheet: undefined });
    canvas.current?.focus();
  };
  const toggleNotes = (): void => {
    change({ sheet: sheet === 'notes' ? undefined : 'notes' });
  };
  return (
    <>
      <Toolbar status={status} actions={actions} />
      <div class="middle">
        <Rail status={status} actions={actions} />
        <main>
          <canvas
            ref={canvas}
            class={board ? tool : 'empty'}
            tabIndex={0}
            role="img"
            aria-label="The Life board. Press the question mark for a list of keys."
          />
          {board && view && (
            <Overlay board={board} view={view} controls={controls} pointed={hover && stage?.cellAt(hover)} />
          )}
          <div role="status">{notice?.tone !== 'error' && noticeBox}</div>
          {board && sheet && <Sheet name={sheet} board={board} actions={actions} onClose={closeSheet} />}
        </main>
      </div>
      {/* An error stays, and may be about any cell, so it covers none. */}
      <div class="beside" role="status">
        {notice?.tone === 'error' && noticeBox}
      </div>
      <Figures status={status} counts={counts} census={graph ? census : undefined} onNotes={toggleNotes} />
    </>
  );
}

render(<Viewer />, document.body);
