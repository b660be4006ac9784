import { expect } from 'chai';
import { changeRequest } from '../../../src/plan/ledger.js';
import { awaitsRestart } from '../../../src/plan/plan.js';
import { NOTHING_OWNED } from '../../../src/plan/settings/table.js';
import { decodeLedger } from '../../../src/windows/ledger.js';
import type { HostFacts } from '../../../src/windows/types.js';
import { PROXY_CA as A, SECOND_CA as B } from '../../harness/support/certificates.js';
import {
  change,
  edit,
  expandable,
  host,
  launchKubelet,
  layersOf,
  ledgerOf,
  NEW,
  OLD,
  plan,
  registryOf,
  restart,
  rootsOf,
  synced,
  undo,
} from './support.js';

const FIRST = { HTTP_PROXY: OLD, env: { GOING: '1' }, roots: [A] };
const SECOND = { HTTP_PROXY: NEW, env: { COMING: '2' }, roots: [B] };
const VALUES_THAT_DIFFER = 5;

const running = synced(host(), FIRST);
const stateOf = (facts: HostFacts) => [registryOf(facts), rootsOf(facts), ledgerOf(facts).owned];
const restartsOf = (facts: HostFacts) => ledgerOf(facts).restarts.count;

describe('a write that breaks off', () => {
  for (let steps = 0; steps <= VALUES_THAT_DIFFER; steps++) {
    describe(`after ${steps} values`, () => {
      const broken = change(running, SECOND, steps);

      it('is completed, and can be undone whole', () => {
        const completed = synced(broken, SECOND);
        expect(stateOf(completed)).to.eql(stateOf(synced(running, SECOND)));
        expect(restartsOf(completed)).to.equal(1);
        expect(stateOf(undo(completed))).to.eql(stateOf(running));
      });

      it('is undone without a restart', () => {
        expect(stateOf(undo(broken))).to.eql(stateOf(running));
        expect(plan(FIRST, undo(broken))).to.deep.include({ changes: [], restartReasons: [] });
      });

      it('leaves nothing behind when other settings follow, and those undo to what ran', () => {
        const cleared = synced(broken, {});
        expect(stateOf(cleared)).to.eql([{}, [], NOTHING_OWNED]);
        expect(stateOf(undo(cleared))).to.eql(stateOf(running));
      });

      it('leaves nothing behind after an unrelated restart either', () => {
        expect(stateOf(synced(restart(broken), {})).slice(0, 2)).to.eql([{}, []]);
      });
    });
  }
});

describe('undoing', () => {
  it('is for one machine and boot only, as the change is', () => {
    const stamp = {
      revision: { hash: 'r', name: 'r' },
      previousRevision: undefined,
      rollout: 'i',
      restartKey: 'k',
      inventory: 'i',
      at: new Date(0),
    };
    const { expect: fence } = changeRequest(plan(SECOND, running), running, stamp);
    expect(fence).to.eql({ machine: running.machine, boot: running.boot });
  });

  const cases: [string, HostFacts, boolean, number][] = [
    ['a change that was booted', synced(running, SECOND), true, 1],
    ['a change that no boot has seen', change(running, SECOND), false, 0],
  ];
  for (const [title, changed, needsRestart, restarts] of cases) {
    it(`${title} needs ${needsRestart ? 'a' : 'no'} restart, also if it breaks off`, () => {
      for (const undone of [undo(changed), undo(undo(changed, 1))]) {
        expect(stateOf(undone)).to.eql(stateOf(running));
        expect([awaitsRestart(undone), restartsOf(undone)]).to.eql([needsRestart, restarts]);
      }
    });
  }

  it('restores text and type exactly', () => {
    const registry = { HTTP_PROXY: expandable('%CORP_PROXY%'), NO_PROXY: ' a;b ', HTTPS_PROXY: '' };
    expect(registryOf(undo(synced(host({ registry }), SECOND)))).to.eql(registry);
  });

  it('goes back one change, not two', () => {
    expect(stateOf(undo(synced(running, SECOND, {})))).to.eql(stateOf(synced(running, SECOND)));
  });

  it('of a restart for a value that someone else wrote goes back to what services ran on', () => {
    const booted = host({ registry: { HTTP_PROXY: OLD }, layers: { Environment: ['MODE=a'] } });
    const facts = edit({ ...booted, services: [booted.services[0]] }, { HTTP_PROXY: NEW });
    expect(registryOf(undo(synced(facts, { HTTP_PROXY: NEW })))).to.eql({ HTTP_PROXY: OLD });
  });

  it("never makes one launcher's value the machine's", () => {
    const facts = launchKubelet(host({ registry: { HTTP_PROXY: NEW } }), { HTTP_PROXY: OLD });
    expect(registryOf(undo(synced(facts, { HTTP_PROXY: NEW })))).to.eql({ HTTP_PROXY: NEW });
  });
});

describe('the count of restarts', () => {
  const reverted = restart(edit(running, { HTTP_PROXY: null }));
  const retyped = edit(running, { HTTP_PROXY: expandable(OLD) });
  const cases: [string, HostFacts, number][] = [
    ['rises when the same settings need another', change(reverted, FIRST), 2],
    ['stays for a write that needs none', change(retyped, FIRST), 1],
    ['starts afresh with other settings', change(synced(reverted, FIRST), SECOND), 1],
    ['includes one that earlier settings left pending', change(change(running, SECOND), {}), 1],
  ];
  for (const [title, facts, count] of cases) {
    it(title, () => expect(restartsOf(facts)).to.equal(count));
  }
});

describe('a ledger of format version 1', () => {
  // Hosts keep this for years. Never edit it to make a change pass: add a version.
  const text = `{
    "formatVersion": 1,
    "owned": {
      "variables": [{ "name": "TOKEN", "original": { "value": "%OS%", "kind": "ExpandString" }, "secret": true }],
      "certificates": [{ "thumbprint": "${A.thumbprint}", "der": "${A.der}" }]
    },
    "change": {
      "revision": "0123456789ab",
      "at": "2026-01-05T22:10:00.000Z",
      "boot": "0",
      "needsRestart": true,
      "undone": false,
      "previous": {
        "variables": [{ "name": "HTTP_PROXY", "stored": null }],
        "certificates": [{ "thumbprint": "${A.thumbprint}", "der": "${A.der}", "present": false }],
        "overrides": [{ "service": "kubelet", "layer": "Environment", "entries": ["HTTP_PROXY=${OLD}"] }]
      },
      "previouslyOwned": {
        "variables": [{ "name": "TOKEN", "original": { "value": "%OS%", "kind": "ExpandString" }, "secret": true }],
        "certificates": []
      }
    },
    "rollout": {
      "id": "2026-01-05T22:00:00.000Z",
      "previous": { "variables": [{ "name": "HTTP_PROXY", "stored": null }], "certificates": [], "overrides": [] },
      "previouslyOwned": { "variables": [], "certificates": [] }
    },
    "restarts": { "key": "0123456789ab/", "count": 1 }
  }`;
  const layers = { Environment: [`HTTP_PROXY=${NEW}`] };
  const opened = () => ({
    ...host({ registry: { HTTP_PROXY: NEW, TOKEN: 'x' }, roots: [A], layers }),
    ledger: decodeLedger(Buffer.from(text).toString('base64')),
  });

  it('still rolls back', () => {
    const undone = undo(opened());
    expect([registryOf(undone), rootsOf(undone), layersOf(undone)]).to.eql([
      { TOKEN: 'x' },
      [],
      { Environment: [`HTTP_PROXY=${OLD}`] },
    ]);
  });

  it('still says what to remove', () => {
    const cleared = change(opened(), {});
    expect([registryOf(cleared), rootsOf(cleared)]).to.eql([{ TOKEN: expandable('%OS%') }, []]);
  });
});
