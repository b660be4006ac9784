import { expect } from 'chai';
import type { Change } from '../../../src/plan/types.js';
import { render } from '../../../src/report/render.js';
import type { Check, CommandResult } from '../../../src/report/types.js';
import { withoutPlan } from '../../../src/report/without-plan.js';
import type { HostResult } from '../../../src/results/types.js';
import { CHANGES, drifted, everyKind, failed, fleet, host, PROXY, service } from './results.js';

const numbered = (amount: number, name: (n: number) => string) =>
  Array.from({ length: amount }, (_, index) => name(index + 1));
const ENTRIES = numbered(70, (n) => `.team-${n}.corp.example`);
const NAMES = numbered(40, (n) => `win-${n}`);
const CLOUD_NAMES = numbered(40, (n) => `ip-10-0-${n * 3}-${n * 5}.ec2.example`);
const REACH = { proved: ['https://registry.example/v2/'], notTested: [], failed: [] };
const NEW_LIST: Change = {
  ...{ kind: 'env', name: 'NO_PROXY', action: 'add', before: null, after: ENTRIES.join() },
  entries: { added: ENTRIES, removed: [] },
};

const piped = (result: CommandResult) => render(result, 'text', { color: false, columns: null });
const onScreen = (result: CommandResult) =>
  render(result, 'text', { color: false, columns: 100, rows: 29 });
const times = (text: string, part: string) => text.split(part).length - 1;
const kind = (command: string) => everyKind('win-1').find((each) => each.command === command)!;
const stale = (name: string, holds: string | null, wanted: string, pid = 412) =>
  service(name, {
    state: 'stale',
    processes: [{ name, pid }],
    differences: [{ variable: 'NO_PROXY', holds, wanted }],
  });

describe('a plan for 40 nodes and 70 NO_PROXY entries', () => {
  const plan = (names: string[], changes: Change[]) =>
    fleet(
      'diff',
      'drift',
      names.map((name) => drifted(name, { changes, preflight: REACH })),
    );
  const large = plan(CLOUD_NAMES, [CHANGES[0], NEW_LIST, CHANGES[3]]);

  it('fits a screen, with the proxy in view and a count of what is left out', () => {
    const text = onScreen(large);
    expect(text.split('\n').length).to.be.at.most(29);
    expect(text).to.include(PROXY).and.include(CLOUD_NAMES[0]);
    const more = Number([...text.matchAll(/and\s+(\d+)\s+more\s+\(-v/g)].at(-1)?.[1]);
    expect(times(text, '.team-') + more).to.equal(70);
  });

  it('leaves nothing out if it fits, or if it goes to a file', () => {
    expect(times(onScreen(plan(NAMES, [NEW_LIST])), '.team-')).to.equal(70);
    for (const item of [...ENTRIES, ...CLOUD_NAMES]) expect(piped(large)).to.include(item);
  });

  it('breaks a list only between its entries', () => {
    const result = fleet('verify', 'in-sync', [], { desired: { NO_PROXY: ENTRIES.join() } });
    expect(onScreen(result)).to.satisfy((text: string) => ENTRIES.every((e) => text.includes(e)));
  });

  for (const [what, separator, rest] of [
    ['an override', ',', { kind: 'service-override', service: 'kubelet', registryValue: 'Env' }],
    ["WinHTTP's bypass list", ';', { kind: 'winhttp' }],
  ] as const) {
    it(`shows only the entries that differ in ${what}`, () => {
      const [before, after] = ['old', 'new'].map((last) => [...ENTRIES, last].join(separator));
      const text = piped(
        plan(NAMES, [{ name: 'NO_PROXY', action: 'update', before, after, ...rest }]),
      );
      expect(text).to.include('    - old\n    + new\n').and.not.include('.team-');
    });
  }

  it('has verify name the entries that differ, once, whatever the pids', () => {
    const [holds, wanted] = ['old', 'new'].map((last) => [...ENTRIES, last].join());
    const hosts = NAMES.map((name, pid) => {
      const services = ['kubelet', 'containerd'].map((each) => stale(each, holds, wanted, pid));
      return drifted(name, { changes: [], services });
    });
    const text = piped(fleet('verify', 'drift', hosts));
    expect(text).to.match(/lacks +new\n +also holds +old\n/);
    expect(times(text, 'lacks')).to.equal(1);
    expect(text).not.to.match(/\.team-|pid/);
  });
});

describe('a report says once', () => {
  const sync = (hosts: HostResult[], rest = {}) => fleet('sync', 'failed', hosts, rest);

  it('a hint that hosts and the run share', () => {
    const error = { code: 'halted', message: 'Stopped', hint: 'Start sshd.' };
    const hosts = [failed('win-1'), { ...failed('win-2'), changes: CHANGES }];
    expect(times(piped(sync(hosts, { error })), 'Start sshd.')).to.equal(1);
  });

  it('what the preflight found on all hosts, and apart what it found on some', () => {
    const hosts = CHANGES.map((each, n) =>
      drifted(`win-${n}`, { changes: [each], preflight: REACH }),
    );
    expect(times(piped(sync(hosts)), 'Proved')).to.equal(1);
    const notTested = [{ url: REACH.proved[0], reason: 'no route' }];
    const odd = drifted('odd', { changes: [], preflight: { ...REACH, proved: [], notTested } });
    expect(piped(sync([hosts[0], odd]))).to.match(/win-0[^]*Proved[^]*odd: drift\n.*no route/);
  });

  it('a warning that is given for each Node', () => {
    const warnings = NAMES.map((name) => `The Node ${name} is NotReady.`);
    warnings.push('The Node win-3 is on fire.');
    expect(
      piped(
        sync(
          NAMES.map((name) => host(name)),
          { warnings },
        ),
      ),
    ).to.include(
      'Warning: The Node win-1 is NotReady.\n         The same for win-2 to win-40\nWarning: The Node win-3 is on fire.\n',
    );
  });

  it("a failure that names each host's own address", () => {
    const hosts = NAMES.map((name) => failed(name, `Cannot reach ${name}.example:22: refused`));
    hosts.push(failed('odd', 'Cannot reach jump.example:22: refused'));
    const text = piped(sync(hosts));
    expect(text).to.include('The same for win-2 to win-40').and.include('odd: Cannot reach jump');
    expect(times(text, 'Cannot reach')).to.equal(2);
  });

  it('why the pods of one workload block their drains', () => {
    const hosts = NAMES.map((name, n) => {
      const pod = `shop/web-${n}`;
      const message = `Pod ${pod} has local data`;
      const blocker = {
        pod,
        cause: 'budget',
        message,
        hint: 'Move it.',
        temporary: false,
      } as const;
      return drifted(name, { blockers: [blocker] });
    });
    const text = piped(sync(hosts));
    expect(times(text, 'has local data')).to.equal(1);
    expect(text).to.include('shop/web-39 on win-40');
  });

  it('the turns that are at the same step', () => {
    const status = kind('status') as CommandResult & { command: 'status' };
    const turns = NAMES.map((name) => ({ ...status.turns[0], host: name, node: name }));
    expect(piped({ ...status, turns })).to.include('win-1 to win-40: stuck, during a sync');
  });

  for (const by of ['ops@desk (run 8daffc2041e7)', 'ops@desk (pid 22750, run 8daffc2041e7)']) {
    it(`the id of the run of ${by}, and no pid`, () => {
      const time = '2026-03-01T02:00:00Z';
      const run = {
        ...{ id: '8daffc2041e7', command: 'sync', startedAt: time, endedAt: time, by },
        ...{ reason: null, revision: null, result: 'changed' as const },
      };
      const runs = [{ ...run, changes: [], changeCount: 0, hosts: [], hostCount: 0 }];
      for (const text of [
        piped(sync([], { cluster: 'prod', time, run })),
        piped({ command: 'history', result: 'in-sync', warnings: [], runs }),
      ]) {
        expect(times(text, run.id)).to.equal(1);
        expect(text).to.include('ops@desk\n').and.not.include('pid');
      }
    });
  }
});

describe('the report after a question', () => {
  const services = [stale('kubelet', null, ENTRIES.join())];
  const planned = NAMES.slice(0, 2).map((name) =>
    drifted(name, { changes: [NEW_LIST], services, preflight: REACH }),
  );
  const plan = fleet('sync', 'drift', planned, { warnings: ['Seen.'] });

  it('has only what is new, also for a host that was left as it was', () => {
    const done = host('win-1', {
      ...{ status: 'changed', restarted: true, preflight: REACH },
      changes: [NEW_LIST, CHANGES[0]],
    });
    const result = fleet('sync', 'drift', [done, planned[1]], { warnings: ['Seen.', 'New.'] });
    const text = piped(withoutPlan(result, plan));
    expect(text).not.to.match(/NO_PROXY|stale|Proved|Seen/);
    expect(text).to.match(/HTTP_PROXY[^]*Verified in the running kubelet[^]*win-2: drift[^]*New\./);
  });

  it('still says what a rollback restored, and calls no untouched host in sync', () => {
    const back = { status: 'changed', valuesBack: { HTTP_PROXY: PROXY } } as const;
    const hosts = [{ ...planned[0], ...back }, host('win-3', { untouched: true })];
    const result = fleet('rollback', 'changed', hosts);
    const text = piped(withoutPlan(result, { ...plan, command: 'rollback' }));
    expect(text).to.include(`HTTP_PROXY  ${PROXY}`).and.include('win-3: nothing to undo');
    expect(text).not.to.include('in sync');
  });
});

describe('doctor on a screen', () => {
  it('keeps the failures in view, and drops the passes only for lack of room', () => {
    const checks: Check[] = [
      ...numbered(28, (n) => `check ${n}`).map(
        (name) => ({ name, outcome: 'pass', message: 'fine' }) as const,
      ),
      ...NAMES.flatMap((subject, n): Check[] => [
        { name: 'SSH', subject, outcome: 'fail', message: `Cannot reach 192.0.2.${n}:22: refused` },
        { name: 'health', subject, outcome: 'warn', message: `The Node ${subject} is NotReady` },
      ]),
    ];
    const result = { command: 'doctor', result: 'failed', warnings: [], checks } as const;
    expect(onScreen(result)).to.equal(`\
FAIL SSH (win-1): Cannot reach 192.0.2.0:22: refused
     The same for win-2 to win-40
warn health (win-1): The Node win-1 is NotReady
     The same for win-2 to win-40

108 checks: 40 failed, 40 warnings, 28 passed.
`);
    expect(times(piped(result), 'fine')).to.equal(28);
  });
});
