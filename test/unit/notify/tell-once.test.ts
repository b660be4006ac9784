import { expect } from 'chai';
import { Notifier } from '../../../src/notify/notifier.js';
import type { Notification } from '../../../src/notify/notification.js';
import { NOTHING_STANDS } from '../../../src/state/problems.js';

const problem = (code: string) => ({ code, message: `${code} ${Math.random()}`, hint: 'Mend it.' });
const host = (name: string, status: string) => ({ name, status });
const failing = (name: string, step: string, code: string) => ({
  ...host(name, 'failed'),
  error: { step, ...problem(code) },
});
const down = (name: string) => failing(name, 'observe', 'ssh-unreachable');
const sync = (hosts: object[], more = {}) => ({ command: 'sync', hosts, ...more });
const error = (code: string) => ({ command: 'error', hosts: [], error: problem(code) });

const [A, B] = [host('a', 'in-sync'), host('b', 'in-sync')];
const WELL = sync([A, B]);
const A_DOWN = sync([down('a'), B]);
const BOTH_DOWN = sync([down('a'), down('b')]);
const BLOCKED = sync([failing('a', 'drain', 'drain-timeout'), B]);
const CLOSED = sync([host('a', 'deferred'), B], { deferred: problem('outside-window') });
const HALTED = sync([failing('a', 'verify', 'node-not-ready'), B], { error: problem('halted') });
const REFUSED = sync([failing('a', 'preflight', 'proxy-untrusted'), host('b', 'drift')], {
  error: problem('proxy-untrusted'),
});
const REVOKED = sync([failing('a', 'proxy-test', 'proxy-auth'), B]);
const stoppedBy = (code: string) => sync([host('a', 'drift'), B], { error: problem(code) });
const manyDown = (from: number) =>
  sync(Array.from({ length: 40 - from }, (_, n) => down(`win-${from + n}`)));

/** Runs that share one record and one receiver. */
class Runs {
  standing = NOTHING_STANDS;
  received: Notification[] = [];
  fault: object | null = null;
  refusedEvent = '';

  /** Returns the events that arrived. */
  async play(result: object, { events = [] as object[], hasWebhook = true } = {}) {
    const before = this.received.length;
    const send = async (body: Notification) => {
      if (body.event === this.refusedEvent) return { reason: 'HTTP 400', isFinal: true };
      if (this.fault === null) this.received.push(body);
      return this.fault;
    };
    const update = async (change) => (this.standing = change(this.standing));
    const notifier = new Notifier('prod', update, hasWebhook ? send : undefined);
    for (const event of events) notifier.hear(event);
    notifier.conclude(result, new Date(0));
    await notifier.finish();
    return this.received
      .slice(before)
      .map(({ event }) => event)
      .join(' ');
  }
}

describe('telling once', () => {
  const STORIES: Record<string, [result: object, told: string][]> = {
    'a problem, and its end': [
      [WELL, ''],
      [A_DOWN, 'failed'],
      [A_DOWN, ''],
      [WELL, 'recovered'],
      [WELL, ''],
    ],
    'one that grows, but not one that shrinks': [
      [A_DOWN, 'failed'],
      [BOTH_DOWN, 'failed'],
      [A_DOWN, ''],
    ],
    'another cause': [
      [error('yaml-invalid'), 'failed'],
      [error('yaml-invalid'), ''],
      [A_DOWN, 'failed'],
    ],
    'a host that is still down after an outage': [
      [A_DOWN, 'failed'],
      [error('api-unavailable'), 'failed'],
      [A_DOWN, ''],
    ],
    'a host that has left the inventory': [
      [A_DOWN, 'failed'],
      [sync([B]), 'recovered'],
    ],
    'no end that --limit did not see': [
      [A_DOWN, 'failed'],
      [sync([B], { limited: true }), ''],
      [sync([A], { limited: true }), 'recovered'],
    ],
    'no end of a drain that was not tried': [
      [BLOCKED, 'failed'],
      [CLOSED, ''],
      [BLOCKED, ''],
      [WELL, 'recovered'],
    ],
    'a blocked drain once, though the host was down in between': [
      [BLOCKED, 'failed'],
      [A_DOWN, 'failed'],
      [CLOSED, ''],
      [BLOCKED, ''],
    ],
    'no end of a revoked password from a host that could not test it': [
      [REVOKED, 'failed'],
      [A_DOWN, 'failed'],
      [REVOKED, ''],
      [REFUSED, 'failed'],
      [REVOKED, ''],
      [WELL, 'recovered'],
    ],
    'no end of a failure that only an open window shows': [
      [stoppedBy('hook-missing'), 'failed'],
      [CLOSED, ''],
      [stoppedBy('hook-missing'), ''],
      [WELL, 'recovered'],
    ],
    'the end of what is asked before the window': [
      [stoppedBy('revision-not-approved'), 'failed'],
      [CLOSED, 'recovered'],
      [stoppedBy('api-unavailable'), 'failed'],
      [CLOSED, 'recovered'],
      [HALTED, ''],
      [CLOSED, 'recovered'],
    ],
    'nothing of a large outage that shrinks': [
      [manyDown(0), 'failed'],
      [manyDown(1), ''],
      [manyDown(25), ''],
    ],
    'the end of an outage, though the window is closed': [
      [A_DOWN, 'failed'],
      [CLOSED, 'recovered'],
    ],
    'a preflight that passes at last': [
      [REFUSED, 'failed'],
      [REFUSED, ''],
      [sync([host('a', 'deferred'), host('b', 'changed')]), 'recovered'],
    ],
    'no host that another run restarts': [[{ ...A_DOWN, deferred: problem('lock-held') }, '']],
    'no end from a run that was stopped': [
      [A_DOWN, 'failed'],
      [sync([], { deferred: problem('interrupted') }), ''],
    ],
    'only the end of a halt, which has its own event': [
      [HALTED, ''],
      [HALTED, ''],
      [WELL, 'recovered'],
    ],
  };
  for (const [title, story] of Object.entries(STORIES)) {
    it(`tells ${title}`, async () => {
      const runs = new Runs();
      const told = [];
      for (const [result] of story) told.push(await runs.play(result));
      expect(told).to.eql(story.map(([, events]) => events));
    });
  }

  it('names each cause once, with its hosts and its remedy, as text', async () => {
    const runs = new Runs();
    const hostile = {
      ...problem('ssh-auth-failed'),
      message: '<!here>\nhttp://u:pw@x',
      step: 'observe',
    };
    await runs.play(sync([down('a'), down('b'), { ...host('c', 'failed'), error: hostile }]));
    const [{ text, problem: told }] = runs.received;
    expect(text).to.match(
      /^wproxy on prod: a, b: ssh-unr\S+ \S+\nc: &lt;!here&gt; http:\/\/u:\*+@x\nMend it.$/,
    );
    expect(told).to.deep.include({ code: 'ssh-unreachable', hosts: ['a', 'b', 'c'] });
  });

  it('keeps a small record of a large fleet, and tells of it once', async () => {
    const runs = new Runs();
    const hosts = Array.from({ length: 5000 }, (_, n) => down(`win-${n}`));
    expect([await runs.play(sync(hosts)), await runs.play(sync(hosts.toReversed()))]).to.eql([
      'failed',
      '',
    ]);
    expect(JSON.stringify(runs.standing)).to.have.length.below(1000);
  });

  it("is silent about a retry's start, and about its end unless it changed a host", async () => {
    const runs = new Runs();
    const turn = (result: object, status: string, revision = 'r1') => {
      const run = { command: 'sync', revision, reason: null, result: status };
      const ended = { type: 'run-ended', run, result: { ...result, result: status } };
      return runs.play(result, { events: [{ type: 'run-started', run }, ended] });
    };
    expect(await turn(BLOCKED, 'failed')).to.equal('started finished failed');
    expect(await turn(BLOCKED, 'failed')).to.equal('');
    expect(await turn(BLOCKED, 'failed', 'r2')).to.equal('started finished');
    expect(await turn(sync([host('a', 'changed')]), 'changed', 'r2')).to.equal(
      'finished recovered',
    );
    expect(runs.standing).to.eql(NOTHING_STANDS);
  });

  it('delivers later, in order, what the receiver missed, up to the last five', async () => {
    const runs = new Runs();
    runs.fault = { reason: 'no answer', isFinal: false };
    for (let n = 0; n < 4; n++) for (const result of [A_DOWN, WELL]) await runs.play(result);
    runs.fault = null;
    expect(await runs.play(WELL)).to.equal('recovered failed recovered failed recovered');
    expect(await runs.play(WELL)).to.equal('');
  });

  it('holds nothing up behind an event that the receiver refuses', async () => {
    const runs = new Runs();
    runs.refusedEvent = 'failed';
    await runs.play(A_DOWN);
    expect(await runs.play(WELL)).to.equal('recovered');
    expect(runs.standing).to.eql(NOTHING_STANDS);
  });

  it('leaves the telling to a run that has the webhook', async () => {
    const runs = new Runs();
    await runs.play(A_DOWN, { hasWebhook: false });
    expect(await runs.play(A_DOWN)).to.equal('failed');
    await runs.play(WELL, { hasWebhook: false });
    expect(await runs.play(WELL)).to.equal('recovered');
  });
});
