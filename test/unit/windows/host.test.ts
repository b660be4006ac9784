import { expect } from 'chai';
import { withRetries } from '../../../src/windows/retries.js';
import type { ExecResult, SshSession, SshTarget } from '../../../src/ssh/types.js';
import { WproxyError } from '../../../src/support/errors.js';
import { createWindowsHost } from '../../../src/windows/host.js';
import { SimHost } from '../../harness/sim/host.js';
import { VirtualClock } from '../../harness/sim/virtual-clock.js';
import { failureOf } from '../../harness/support/failures.js';
import { EVERYTHING, identityOf, variable, writeOf } from '../../harness/support/windows-host.js';

const TARGET = { address: 'win-1.example', port: 22, connectTimeoutMs: 5000 } as SshTarget;

const FAULTS = {
  drops: async (): Promise<ExecResult> => ({ stdout: '', stderr: '', exitCode: null }),
  hangs: () => new Promise<ExecResult>(() => undefined),
  throws: () => Promise.reject(new WproxyError('ssh-unreachable', 'Not connected', '')),
};

function setUp(dialMs = 0) {
  const clock = new VirtualClock();
  const sim = new SimHost({ name: 'win-1', clock, apiServer: 'https://api.example', log() {} });
  const sessions: (SshSession & { closed: boolean })[] = [];
  const calls: string[] = [];
  async function connect() {
    await clock.sleep(dialMs);
    const session = {
      closed: false,
      exec: (command: string, stdin: string) => sim.exec(command, stdin),
      close: () => void (session.closed = true),
    };
    sessions.push(session);
    return session;
  }
  const host = createWindowsHost({
    name: 'win-1',
    target: TARGET,
    dialer: { connect, close() {} },
    clock,
    onCall: (call, _ms, outcome) => calls.push(`${call} ${outcome}`),
  });
  return { clock, sim, host, sessions, calls, closed: () => sessions.map(({ closed }) => closed) };
}

describe('the connection to a host', () => {
  it('is kept between calls, until a restart', async () => {
    const { clock, host, calls, closed } = setUp();
    await clock.run(host.connect());
    await clock.run(host.connect());
    await clock.run(host.restart(await clock.run(identityOf(host))));
    expect(calls).to.eql(['connect ok', 'observe ok', 'restart ok']);
    expect(closed()).to.eql([true]);
  });

  it('gives up dialling in time, and closes what connects too late', async () => {
    const { clock, host, closed } = setUp(6000);
    expect((await failureOf(clock.run(identityOf(host)))).code).to.equal('ssh-unreachable');
    expect(clock.now()).to.equal(TARGET.connectTimeoutMs);
    await clock.advance(2000);
    expect(closed()).to.eql([true]);
  });

  for (const [name, fault] of Object.entries(FAULTS)) {
    it(`is dialled again for a read when the kept one ${name}`, async () => {
      const { clock, host, sessions, closed } = setUp();
      await clock.run(host.connect());
      sessions[0].exec = fault;
      expect((await clock.run(identityOf(host))).boot).to.equal('1');
      expect(closed()).to.eql([true, false]);
    });

    it(`never repeats a restart when it ${name}`, async () => {
      const { clock, host, sessions, closed } = setUp();
      const identity = await clock.run(identityOf(host));
      sessions[0].exec = fault;
      expect((await failureOf(clock.run(host.restart(identity)))).code).to.equal('host-no-reply');
      expect(closed()).to.eql([true]);
    });
  }

  it('reports the whole time that a host took to give no reply', async () => {
    const { clock, host, sim } = setUp();
    sim.exec = FAULTS.hangs;
    await clock.run(host.connect());
    expect((await failureOf(clock.run(identityOf(host)))).message).to.match(/within 3m$/);
    const retried = await failureOf(clock.run(withRetries(clock, () => identityOf(host))));
    expect(retried.message).to.include('within 1m 30s (the last of 3 tries in 4m 34s)');
  });

  it('is not trusted with a write after a long drain', async () => {
    const { clock, host, sessions, sim } = setUp();
    const identity = await clock.run(identityOf(host));
    sessions[0].exec = FAULTS.hangs;
    await clock.advance(600_000);
    await clock.run(host.write(writeOf(identity, {})));
    expect(sim.writes).to.equal(1);
  });

  it("ends a call with the signal's reason", async () => {
    const { clock, host, sessions, closed } = setUp();
    await clock.run(host.connect());
    sessions[0].exec = FAULTS.hangs;
    const stop = new AbortController();
    const call = failureOf(identityOf(host, stop.signal));
    stop.abort(new WproxyError('interrupted', 'Stopped', ''));
    expect((await clock.run(call)).code).to.equal('interrupted');
    expect(closed()).to.eql([true]);
  });

  it('stays closed when it is closed during a dial or a read', async () => {
    const { clock, host, sessions, closed } = setUp(100);
    const dialling = host.connect();
    host.close();
    await clock.run(dialling);
    await clock.run(host.connect());
    sessions[1].exec = FAULTS.drops;
    const reading = failureOf(identityOf(host));
    host.close();
    expect((await clock.run(reading)).code).to.equal('host-no-reply');
    expect(closed()).to.eql([true, true]);
  });

  it('leaves none open after calls side by side', async () => {
    const { clock, host, closed } = setUp();
    await clock.run(Promise.all([identityOf(host), identityOf(host)]));
    host.close();
    expect(closed()).to.eql([true, true]);
  });

  it('shows the first ledger after a write that broke off', async () => {
    const { clock, host, sim } = setUp();
    const identity = await clock.run(identityOf(host));
    sim.breakNextWrite();
    const write = writeOf(identity, { variables: [variable('A', '1'), variable('B', '2')] });
    expect((await failureOf(clock.run(host.write(write)))).code).to.equal('host-no-reply');
    const { ledger, variables } = await clock.run(host.observe(EVERYTHING));
    expect(ledger).to.eql(write.ledgerBefore);
    expect([variables.has('A'), variables.has('B')]).to.eql([true, false]);
  });
});
