import { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { expect } from 'chai';
import sinon from 'sinon';
import { createProgress, type ProgressOptions } from '../../../src/report/progress.js';

const turn = { host: 'win-2', index: 2, total: 3, restoring: false };
const CALL = {
  type: 'remote-call',
  target: 'win-2',
  call: 'observe',
  ms: 850,
  outcome: 'ok',
} as const;

describe('progress', () => {
  let timers: sinon.SinonFakeTimers;
  beforeEach(() => {
    timers = sinon.useFakeTimers({
      now: Date.parse('2026-03-01T02:00:00Z'),
      toFake: ['Date', 'setInterval', 'clearInterval'],
    });
  });
  afterEach(() => timers.restore());

  /** On a one-line model of a terminal: `screen` is what is left after the spinner's erasing. */
  async function start(mode: ProgressOptions['mode'], { verbose = false, columns = 200 } = {}) {
    let written = '';
    const sink = new Writable({
      write(chunk, _encoding, done) {
        written += chunk;
        done();
      },
    });
    const stream = Object.assign(sink, {
      isTTY: true,
      columns,
      rows: 30,
      cursorTo() {},
      moveCursor() {},
      clearLine: () => (written = written.slice(0, written.lastIndexOf('\n') + 1)),
    });
    const clock = { now: () => Date.now(), date: () => new Date(), sleep: async () => {} };
    const progress = await createProgress({ stream, clock, mode, verbose, color: false });
    return { ...progress, screen: () => stripVTControlCharacters(written) };
  }

  it('writes timestamped lines, but none for each host observed', async () => {
    const { report, screen } = await start('lines');
    for (const done of [0, 1, 2])
      report({ type: 'activity', text: 'Observing hosts', done, total: 3 });
    report(CALL);
    report({ type: 'step', turn, step: 'drain' });
    timers.tick(5000);
    report({ type: 'step-detail', turn, detail: '2 pods\x1b[2J left' });
    report({ type: 'putting-back', turn, reason: 'It is NotReady' });
    report({ type: 'step', turn: { ...turn, restoring: true }, step: 'restart' });
    timers.tick(60_000);
    report({
      type: 'turn-ended',
      turn,
      ok: false,
      text: 'It is NotReady',
      outcome: { restored: true },
    });
    expect(screen().split('\n')).to.deep.equal([
      '2026-03-01T02:00:00Z Observing hosts',
      '2026-03-01T02:00:00Z Node 2 of 3, win-2: draining',
      '2026-03-01T02:00:05Z Node 2 of 3, win-2: draining: 2 pods\\u001b[2J left',
      '2026-03-01T02:00:05Z ✗ Node 2 of 3, win-2: It is NotReady. Putting it back.',
      '2026-03-01T02:00:05Z Node 2 of 3, win-2: putting it back, restarting',
      '2026-03-01T02:01:05Z ✗ Node 2 of 3, win-2: put back (1m 5s)',
      '',
    ]);
  });

  it('shows only notices when quiet', async () => {
    const { report, screen } = await start('quiet');
    report({ type: 'step', turn, step: 'drain' });
    report({ type: 'notice', text: 'Stopping' });
    expect(screen()).to.equal('2026-03-01T02:00:00Z Stopping\n');
  });

  it('shows each remote call and its time when verbose', async () => {
    const { report, screen } = await start('lines', { verbose: true });
    report(CALL);
    expect(screen()).to.equal('2026-03-01T02:00:00Z win-2 observe: ok (850ms)\n');
  });

  it('spins with the node, the step and a ticking time, and leaves finished turns', async () => {
    const { report, screen } = await start('spinner');
    report({ type: 'step', turn, step: 'drain' });
    timers.tick(3000);
    report({ type: 'step-detail', turn, detail: '2 pods left' });
    timers.tick(4200);
    expect(screen()).to.match(/^. Node 2 of 3, win-2: draining \(7s\) 2 pods left$/);
    report({ type: 'notice', text: 'Stopping' });
    expect(screen()).to.match(/^Stopping\n. Node 2 of 3/);
    report({ type: 'turn-ended', turn, ok: true, text: 'verified', outcome: {} });
    expect(screen()).to.equal('Stopping\n✓ Node 2 of 3, win-2: verified (7s)\n');
    expect(timers.countTimers()).to.equal(0);
  });

  it('shows a line for the run and one for each turn in progress, and logs each change once', async () => {
    const other = { ...turn, host: 'win-3', index: 3 };
    const [spinner, log] = [await start('spinner'), await start('lines')];
    for (const { report } of [spinner, log]) {
      report({ type: 'step', turn, step: 'wait' });
      report({ type: 'step', turn: other, step: 'drain' });
      report({ type: 'step', turn, step: 'wait' });
    }
    timers.tick(2050);
    expect(spinner.screen().split('\n').slice(-3).join('\n')).to.match(
      /^. Turns: 0 of 3 ended, 2 in progress \(2s\)\n {2}Node 2 of 3, win-2: waiting.*\n {2}Node 3 of 3, win-3: draining \(2s\)$/,
    );
    expect(log.screen().trim().split('\n')).to.have.length(2);
    spinner.stop();
  });

  it('keeps the rows of 40 turns to half a screen, below their count', async () => {
    const { report, screen, stop } = await start('spinner');
    for (let index = 1; index <= 40; index++)
      report({ type: 'step', turn: { ...turn, host: `win-${index}`, index }, step: 'drain' });
    timers.tick(1000);
    const frame = screen().slice(screen().lastIndexOf('Turns:'));
    stop();
    expect(frame).to.include('40 in progress');
    expect(frame.split('\n')).to.have.length(15);
  });

  it('clears the spinner to pause, and for good to stop', async () => {
    const { report, pause, stop, screen } = await start('spinner');
    const observing = { type: 'activity', text: 'Observing hosts', done: 1, total: 3 } as const;
    report(observing);
    pause();
    timers.tick(1000);
    expect(screen()).to.equal('');
    report(observing);
    expect(screen()).to.include('Observing hosts 1/3 (0s)');
    stop();
    report(observing);
    expect([screen(), timers.countTimers()]).to.deep.equal(['', 0]);
  });

  it('leaves signals alone', async () => {
    const before = process.listenerCount('SIGINT');
    const { report, stop } = await start('spinner');
    report({ type: 'step', turn, step: 'drain' });
    const during = process.listenerCount('SIGINT');
    stop();
    expect(during).to.equal(before);
  });

  it('writes lines to a terminal that has no width', async () => {
    const { report, screen } = await start('spinner', { columns: 0 });
    report({ type: 'step', turn, step: 'drain' });
    expect(screen()).to.equal('2026-03-01T02:00:00Z Node 2 of 3, win-2: draining\n');
  });
});
