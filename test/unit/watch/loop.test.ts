import { getEventListeners } from 'node:events';
import { expect } from 'chai';
import type { ClusterReader } from '../../../src/kubernetes/types.js';
import type { CommandResult } from '../../../src/report/types.js';
import { WproxyError } from '../../../src/support/errors.js';
import type { Inputs } from '../../../src/commands/watch/inputs.js';
import { watch } from '../../../src/commands/watch/loop.js';
import { newsFilter } from '../../../src/commands/watch/outcome.js';
import { nodeObject } from '../../harness/fleet/objects.js';
import { PROXY, PROXY_PATH } from '../../harness/support/cluster.js';
import { World } from '../kubernetes/world.js';

const MINUTE = 60_000;
const CONFIG_MAPS = '/api/v1/namespaces/default/configmaps';
const CA = { apiVersion: 'v1', resource: 'configmaps', namespace: 'default', name: 'ca' };

const problem = (code: string) => ({ code, message: code, hint: '' });
const resultOf = (result: string, more = {}) =>
  ({ command: 'sync', result, desired: {}, warnings: [], hosts: [], ...more }) as CommandResult;
const IN_SYNC = resultOf('in-sync');
const UNREADABLE = resultOf('failed', { command: 'error', error: problem('api-not-found') });
const FAILED = resultOf('failed', {
  hosts: [{ name: 'win-1', status: 'failed', error: problem('ssh-unreachable') }],
});
const CHANGED = resultOf('changed', { hosts: [{ name: 'win-1', status: 'changed' }] });
const deferred = (code: string) => resultOf('deferred', { deferred: problem(code) });
const hostDeferred = (code: string) =>
  resultOf('deferred', { hosts: [{ name: 'win-1', status: 'deferred', deferred: problem(code) }] });

/** The loop in virtual time, with real watches on a simulated cluster and a scripted sync. */
class Watching {
  readonly world = new World();
  readonly clock = this.world.clock;
  readonly stop = new AbortController();
  /** When each sync began. */
  readonly runs: number[] = [];
  readonly notices: string[] = [];
  cluster: Pick<ClusterReader, 'server' | 'watch'> = this.world.cluster;
  sync: (inputs: Inputs) => Promise<CommandResult> | CommandResult = () => IN_SYNC;
  #done?: Promise<void>;
  #touches = 0;

  start(forMs = 1000, intervalMs = 10 * MINUTE) {
    this.#done = watch({
      intervalMs,
      clock: this.clock,
      stop: this.stop.signal,
      report: (event) => event.type === 'notice' && this.notices.push(event.text),
      run: async (inputs) => {
        const targets = ['windows-nodes', PROXY, CA] as const;
        await Promise.all(targets.map((target) => inputs.follow(this.cluster, target)));
        this.runs.push(this.clock.now());
        return this.sync(inputs);
      },
    });
    return this.clock.advance(forMs);
  }

  touch(path = PROXY_PATH) {
    this.world.admin('PATCH', path, { metadata: { annotations: { n: `${++this.#touches}` } } });
  }

  /** The seconds between one run and the next. */
  get pauses() {
    return this.runs.slice(1).map((at, index) => (at - this.runs[index]) / 1000);
  }

  async end() {
    this.stop.abort();
    if (this.#done) await this.clock.run(this.#done);
  }
}

describe('the watch loop', () => {
  let loop: Watching;
  beforeEach(() => (loop = new Watching()));
  afterEach(() => loop.end());

  it('runs once at the start, and then at the interval', async () => {
    await loop.start(25 * MINUTE);
    expect(loop.runs).to.eql([0, 10 * MINUTE, 20 * MINUTE]);
  });

  const node = nodeObject({ name: 'win-9', address: '127.0.0.9' }, '1');
  const changes: Record<string, () => unknown> = {
    'the source changes': () => loop.touch(),
    'the source is deleted': () => loop.world.admin('DELETE', PROXY_PATH),
    'a missing object appears': () =>
      loop.world.admin('POST', CONFIG_MAPS, { metadata: { name: 'ca' } }),
    'a Node joins': () => loop.world.admin('POST', '/api/v1/nodes', node),
    'a Node leaves': () => loop.world.admin('DELETE', '/api/v1/nodes/win-3'),
    'the source changes as the watches expire': () => (
      loop.world.sim.expireWatches(),
      loop.touch()
    ),
  };
  for (const [what, change] of Object.entries(changes)) {
    it(`runs within 5 s when ${what}`, async () => {
      await loop.start();
      change();
      await loop.clock.advance(5000);
      expect(loop.runs).to.have.length(2);
    });
  }

  it("does not run for a Node's annotations or another ConfigMap", async () => {
    await loop.start();
    loop.touch('/api/v1/nodes/win-1');
    loop.world.admin('POST', CONFIG_MAPS, { metadata: { name: 'other' } });
    await loop.clock.advance(MINUTE);
    expect(loop.runs).to.have.length(1);
  });

  async function burst(touches: number) {
    for (let n = 0; n < touches; n++) {
      loop.touch();
      await loop.clock.advance(100);
    }
  }

  it('folds a burst into one run', async () => {
    await loop.start();
    await burst(20);
    await loop.clock.advance(MINUTE);
    expect(loop.runs).to.have.length(2);
  });

  it('runs within 5 s of the start of a burst that goes on', async () => {
    await loop.start();
    await burst(50);
    expect(loop.runs).to.have.length(2);
  });

  it('runs once more for changes that came during a run', async () => {
    loop.sync = () => loop.clock.sleep(30_000).then(() => IN_SYNC);
    await loop.start();
    await burst(3);
    await loop.clock.advance(5 * MINUTE);
    expect(loop.runs).to.eql([0, 30_000]);
  });

  const pauses: [string, CommandResult, number[]][] = [
    ['an unreadable source', UNREADABLE, [2, 4, 8, 16, 30, 30]],
    ['a failed host', FAILED, [60, 120, 240, 480, 900]],
    ['a held lock', deferred('lock-held'), [30, 60, 120, 240, 480, 600]],
    ['a closed window', deferred('outside-window'), [30, 60]],
    ['too few available nodes', hostDeferred('min-available'), [30, 60]],
    ['the restart limit', deferred('restart-limit'), [900]],
    ['an excluded node', hostDeferred('excluded'), [900]],
  ];
  for (const [what, result, seconds] of pauses) {
    it(`waits ${seconds.join(', ')} s after ${what}`, async () => {
      loop.sync = () => result;
      await loop.start(seconds.reduce((sum, each) => sum + each, 1) * 1000, 15 * MINUTE);
      expect(loop.pauses).to.eql(seconds);
    });
  }

  it('runs again at once when superseded, and forgets its back-off after a success', async () => {
    const script = [deferred('superseded'), FAILED, FAILED, IN_SYNC, FAILED];
    loop.sync = () => script.shift() ?? IN_SYNC;
    await loop.start(15 * MINUTE);
    expect(loop.pauses).to.eql([0, 60, 120, 600, 60]);
  });

  it('lets a change cut a back-off short', async () => {
    loop.sync = () => FAILED;
    await loop.start();
    loop.touch();
    await loop.clock.advance(5000);
    expect(loop.runs).to.have.length(2);
  });

  it('tells once of watches that fail, and runs as soon as they work', async () => {
    loop.world.intercept = () => 403;
    await loop.start(25 * MINUTE);
    expect(loop.runs).to.have.length(3);
    expect(loop.notices).to.have.length(3);
    loop.world.intercept = () => {};
    await loop.clock.advance(5000);
    expect(loop.runs).to.have.length(4);
  });

  it('runs once, not again and again, when its token stops working', async () => {
    await loop.start();
    loop.world.intercept = () => 401;
    await loop.clock.advance(5 * MINUTE);
    expect(loop.runs).to.have.length(2);
  });

  it('says nothing of a kind that the cluster lacks', async () => {
    const missing = new WproxyError('api-not-found', 'no such kind', '');
    loop.cluster = { server: '', watch: async (_, { onError }) => onError(missing) };
    await loop.start();
    expect([loop.runs, loop.notices]).to.eql([[0], []]);
  });

  it('passes a stop on to the run, and waits for it', async () => {
    let heard = false;
    loop.sync = async ({ ended }) => {
      await loop.clock.sleep(MINUTE);
      heard = ended.aborted;
      return deferred('superseded');
    };
    await loop.start();
    await loop.end();
    expect([heard, loop.runs]).to.eql([true, [0]]);
  });

  it('keeps no watch or listener of an earlier round', async () => {
    let open = 0;
    loop.cluster = {
      server: '',
      watch: (target, options) => (
        open++,
        loop.world.cluster.watch(target, options).then(() => void open--)
      ),
    };
    await loop.start(50_500, 1000);
    expect(loop.runs).to.have.length(51);
    expect([open, getEventListeners(loop.stop.signal, 'abort').length]).to.eql([3, 1]);
    await loop.end();
    expect([open, getEventListeners(loop.stop.signal, 'abort').length]).to.eql([0, 0]);
  });
});

describe('news', () => {
  const series: [string, CommandResult[], boolean[]][] = [
    ['is not a fleet in sync', [IN_SYNC, IN_SYNC], [false, false]],
    ['is every change', [CHANGED, CHANGED, IN_SYNC], [true, true, false]],
    ['is a failure and its end', [FAILED, FAILED, IN_SYNC, IN_SYNC], [true, false, true, false]],
    ['is other trouble', [FAILED, UNREADABLE, deferred('lock-held')], [true, true, true]],
  ];
  for (const [what, results, news] of series) {
    it(what, () => expect(results.map(newsFilter())).to.eql(news));
  }
});
