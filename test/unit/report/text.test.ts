import { stripVTControlCharacters } from 'node:util';
import { expect } from 'chai';
import fc from 'fast-check';
import { render } from '../../../src/report/render.js';
import type { CommandResult } from '../../../src/report/types.js';
import { PROXY_CA } from '../../harness/support/certificates.js';
import {
  CHANGES,
  drifted,
  everyKind,
  failed,
  fleet,
  host,
  OLD_PROXY,
  OVERRIDDEN,
  PROXY,
  REGISTRY_VALUE,
  service,
} from './results.js';

const text = (result: CommandResult, columns: number | null = null, color = false) =>
  render(result, 'text', { color, columns });
const diff = (...hosts: ReturnType<typeof host>[]) => text(fleet('diff', 'drift', hosts));
const kind = (command: string) => everyKind('win-1').find((each) => each.command === command)!;
const stale = (name: string) =>
  service(name, {
    state: 'stale',
    differences: [{ variable: 'HTTP_PROXY', holds: OLD_PROXY, wanted: PROXY }],
  });

describe('a diff as text', () => {
  it('folds hosts with the same changes, and says which will restart', () => {
    const services = [stale('kubelet'), stale('containerd')];
    const matched = host('WIN-2', { node: 'win-2.example' });
    expect(diff(drifted('win-1', { services }), matched, drifted('win-3', { services }))).to.equal(
      `WIN-2 (Node win-2.example): in sync

win-1, win-3: drift
  ~ HTTP_PROXY
    - ${OLD_PROXY}
    + ${PROXY}
  - HTTPS_PROXY ${OLD_PROXY}
  ~ NO_PROXY
    - .old.example
    + .corp.example
  + trusted CA ${PROXY_CA.subject}
    expires ${PROXY_CA.expires.slice(0, 10)}, thumbprint ${PROXY_CA.thumbprint}
  Will restart: variables change.

3 hosts: 2 drifted, 1 in sync. A sync will restart 2, one at a time.
`,
    );
  });

  it('keeps hosts with different changes apart', () => {
    const output = diff(drifted('win-1'), drifted('win-2', { changes: CHANGES.slice(1) }));
    expect(output).to.include('win-1: drift').and.include('win-2: drift');
  });

  it('colours additions and removals only when asked', () => {
    const result = fleet('diff', 'drift', [drifted('win-1')]);
    const coloured = text(result, null, true);
    expect(coloured)
      .to.include('\x1b[32m.corp.example\x1b[39m')
      .and.include('\x1b[31m.old.example\x1b[39m');
    expect(stripVTControlCharacters(coloured)).to.equal(text(result));
  });

  it('says what masked values cannot show', () => {
    const change = { ...CHANGES[0], before: PROXY, reason: 'credentials changed' };
    expect(diff(drifted('win-1', { changes: [change] }))).to.include(
      `~ HTTP_PROXY (credentials changed)\n    ${PROXY}\n`,
    );
  });

  it('shows what a stale service holds, and the registry value behind an override', () => {
    const output = diff(
      host('win-1', { status: 'drift', services: [stale('kubelet'), OVERRIDDEN] }),
    );
    expect(output).to.include(
      `! kubelet: stale\n    HTTP_PROXY\n      holds   ${OLD_PROXY}\n      wanted  ${PROXY}\n`,
    );
    expect(output).to.include(`set by  ${REGISTRY_VALUE}`).and.not.include('Will restart');
  });

  it('lists blocking pods, and promises no restart that they prevent', () => {
    const blocker = {
      pod: 'shop/db-0',
      cause: 'budget',
      message: 'budget db allows none',
      hint: 'Scale up.',
      temporary: false,
    } as const;
    const output = diff(drifted('win-1', { blockers: [blocker] }));
    expect(output).to.include('! win-1: shop/db-0: budget db allows none\n    → Scale up.');
    expect(output)
      .to.include('Needs a restart')
      .and.not.match(/will restart/i);
  });

  it('folds identical errors, and gives a shared remedy once', () => {
    expect(diff(failed('win-1'), failed('win-2'))).to.include(
      'win-1, win-2: failed\n  ✗ Failed at observe: Connection refused\n    → Start sshd.\n',
    );
    expect(diff(failed('win-1', 'No route'), failed('win-2'))).to.include(
      '    · win-1: No route\n    · win-2: Connection refused\n    → Start sshd.\n',
    );
  });

  it('shows deferrals and warnings', () => {
    const deferred = { code: 'window', message: 'The window is closed', hint: 'Wait.' };
    const hosts = [drifted('win-1', { status: 'deferred', deferred })];
    const output = text(
      fleet('sync', 'deferred', hosts, { deferred, warnings: ['Careful.', 'Careful.'] }),
    );
    expect(output).to.include(
      '  ! Deferred: The window is closed\n\nWarning: Careful.\n\nDeferred: The window is closed\n          → Wait.\n',
    );
  });

  it('keeps 1,000 hosts to a screen, and the odd one out in view', () => {
    const hosts = Array.from({ length: 1000 }, (_, index) =>
      (index === 500 ? host : drifted)(`win-${index}`),
    );
    const output = diff(...hosts);
    expect(output).to.include(
      'win-500: in sync\n\n999 hosts: drift\n  win-0 to win-499, win-501 to win-999\n',
    );
    expect(output.split('\n').length).to.be.below(24);
  });

  it('names every drifted host that no range covers', () => {
    const names = Array.from({ length: 300 }, (_, index) => `win-${index * 2}`);
    const output = diff(...names.map((name) => drifted(name)));
    expect(output.match(/win-\d+/g)).to.deep.equal(names);
    expect(output.split('\n').filter((row) => row.length > 100)).to.deep.equal([]);
  });
});

describe('other results as text', () => {
  it('verify shows the values, and each service with its process', () => {
    const services = [
      service('kubelet'),
      service('kube-proxy', { state: 'not-running', processes: [], detail: 'no such service' }),
    ];
    expect(text(fleet('verify', 'drift', [host('win-1', { status: 'drift', services })]))).to.equal(
      `Wanted values, held by each service marked current
  HTTP_PROXY   ${PROXY}
  HTTPS_PROXY  (not set)
  NO_PROXY     .svc,.corp.example

win-1: drift
  ✓ kubelet     current      kubelet (pid 412)
  ✗ kube-proxy  not running
    no such service

1 host: 1 drifted.
`,
    );
  });

  it('sync shows what changed, what was verified and what was put back', () => {
    const changed = host('win-1', { status: 'changed', changes: CHANGES, restarted: true });
    const restored = { ...failed('win-2'), restarted: true, restarts: 2, restored: true } as const;
    expect(text(fleet('sync', 'failed', [changed, restored])))
      .to.include(`+ ${PROXY}`)
      .and.include('✓ Restarted. Verified in the running kubelet, containerd.')
      .and.include('win-2: failed\n  Restarted 2 times. The previous values were put back.')
      .and.include('2 hosts: 1 failed, 1 changed. 2 restarted, with 3 restarts in all.');
  });

  for (const [command, words] of Object.entries({
    status: 'Held by win-1 since 2026-03-01T02:00:00Z',
    resume: 'kubectl uncordon win-1',
    config: 'win-2  Administrator@win-2.example:22',
    doctor: 'FAIL ssh (win-1): win-1\n     → win-1\n\nok   inventory: win-1\n',
    'doctor-url': 'Go  direct   win-1',
    init: '1 Windows Node: win-1',
    error: 'Error: win-1\n       → win-1\n',
  })) {
    it(`${command} says ${JSON.stringify(words)}`, () => {
      expect(text(kind(command))).to.include(words);
    });
  }

  it("lets no line break in others' text start a line", () => {
    for (const result of everyKind('a\n::error::x')) {
      for (const format of ['text', 'markdown', 'junit'] as const) {
        const output = render(result, format, { color: false, columns: null });
        expect(output, `${result.command} as ${format}`).not.to.match(/^[\s-]*::/m);
      }
    }
  });

  it('leaves a time readable in Markdown, and still breaks an emoji', () => {
    const result = { ...kind('error'), warnings: ['23:35:50Z :100:'] };
    expect(render(result, 'markdown', { color: false, columns: null })).to.include(
      '23:35:50Z :<!-- -->100:',
    );
  });

  it("keeps the lines of an inventory's mistakes", () => {
    const error = { code: 'inventory-invalid', message: 'a.yaml:1: one\na.yaml:2: two', hint: '' };
    expect(text({ ...kind('error'), error })).to.equal(
      'Error: a.yaml:1: one\n       a.yaml:2: two\n',
    );
  });
});

describe('text on a terminal', () => {
  const ink = (output: string) => output.replace(/\s/g, '');

  it('fits any width, and loses nothing', () => {
    const words = fc
      .array(fc.string({ maxLength: 60 }), { maxLength: 4 })
      .map((each) => each.join(' '));
    fc.assert(
      fc.property(words, fc.integer({ min: 20, max: 120 }), (typed, columns) => {
        for (const result of everyKind(typed)) {
          const output = stripVTControlCharacters(text(result, columns, true));
          expect(output.split('\n').filter((row) => row.length > columns)).to.deep.equal([]);
          expect(ink(output)).to.equal(ink(text(result)));
        }
      }),
      { seed: 20260301, numRuns: 30 },
    );
  });

  it('counts wide characters twice', () => {
    const output = text(fleet('diff', 'failed', [failed('win-1', '接続'.repeat(30))]), 30);
    const widths = output.split('\n').map((row) => row.replace(/[接続]/g, '..').length);
    expect(Math.max(...widths)).to.equal(30);
  });

  it('copes with a width of 0 or 1', () => {
    expect(text(kind('diff'), 0)).to.equal(text(kind('diff')));
    expect(ink(text(kind('diff'), 1))).to.equal(ink(text(kind('diff'))));
  });
});
