import { expect } from 'chai';
import { planWarnings } from '../../../src/plan/plan.js';
import { serviceProblem } from '../../../src/plan/service-problem.js';
import type { ServiceFacts } from '../../../src/windows/types.js';
import {
  change,
  edit,
  host,
  launchKubelet,
  type Layers,
  NEW,
  OLD,
  plan,
  restart,
  service,
  type Values,
} from './support.js';

const WANTED = { HTTP_PROXY: NEW, NO_PROXY: '.svc,a.test' };
const STALE = ['services hold old values'];

function judge(found: ServiceFacts, registry: Values = {}) {
  const facts = { ...host({ registry: { ...WANTED, ...registry } }), services: [found] };
  const { services, restartReasons, changes } = plan(WANTED, facts);
  expect(changes).to.eql([]);
  return { ...services[0], restartReasons };
}

describe('judging a service', () => {
  it('finds a stale process behind a right registry, and restarts for it', () => {
    const made = plan(
      { HTTP_PROXY: NEW },
      edit(host({ registry: { HTTP_PROXY: OLD } }), { HTTP_PROXY: NEW }),
    );
    expect(made).to.deep.include({ changes: [], restartReasons: STALE });
    expect(made.services[0]).to.eql({
      name: 'kubelet',
      state: 'stale',
      processes: [{ name: 'kubelet', pid: 4 }],
      differences: [{ variable: 'HTTP_PROXY', holds: OLD, wanted: NEW }],
    });
  });

  const held: [string, Record<string, string>, string][] = [
    ['NO_PROXY in another order', { ...WANTED, NO_PROXY: 'A.test,.svc' }, 'current'],
    ['an empty variable that should be unset', { ...WANTED, HTTPS_PROXY: '' }, 'current'],
    ['a variable that should be unset', { ...WANTED, HTTPS_PROXY: OLD }, 'stale'],
    ['more NO_PROXY entries', { ...WANTED, NO_PROXY: '.svc,a.test,10.42.0.0/16' }, 'stale'],
    ['nothing', {}, 'stale'],
  ];
  for (const [title, values, state] of held) {
    it(`calls one that holds ${title} ${state}`, () => {
      expect(judge(launchKubelet(host(), values).services[0]).state).to.equal(state);
    });
  }

  it('neither passes nor restarts one that cannot be read', () => {
    const processes = [
      { name: 'kubelet', pid: 4, launchedBy: [], environment: null, unreadableBecause: 'denied' },
    ];
    const verdict = judge({ ...service('kubelet'), processes });
    expect(verdict).to.deep.include({ state: 'unreadable', detail: 'denied', restartReasons: [] });
    expect(serviceProblem([verdict])?.hint).to.include('verification: boot');
  });

  it('offers align only for the variables that it edits', () => {
    const hintFor = (entry: string) => {
      const facts = host({ layers: { Environment: [entry] } });
      return serviceProblem(plan({ HTTP_PROXY: NEW, env: { MODE: 'a' } }, facts).services)?.hint;
    };
    expect(hintFor(`HTTP_PROXY=${OLD}`)).to.include('serviceOverrides: align');
    expect(hintFor('MODE=b')).to.equal('Edit MODE in that registry value.');
  });

  it('only warns of an override of one that is not verified, and shows no value', () => {
    const otherServices = [
      service('backup', { Environment: ['A=1'], AppEnvironmentExtra: [`https_proxy=${OLD}`] }),
      service('plain', { Environment: ['A=1'] }),
    ];
    const facts = { ...host({ registry: WANTED }), otherServices };
    const made = plan({ ...WANTED, align: true }, facts);
    expect(made).to.deep.include({ changes: [], restartReasons: [] });
    expect(planWarnings(made, facts)).to.eql([
      'The service backup is not verified, and takes HTTPS_PROXY from backup\\AppEnvironmentExtra. ' +
        'Edit that registry value, or list the service under services in the inventory.',
    ]);
  });

  it('tells a stopped one from a missing one, and restarts for neither', () => {
    const stopped = { ...service('kubelet'), processes: [] };
    const verdict = { state: 'not-running', restartReasons: [] };
    expect(judge(stopped)).to.deep.include(verdict).and.not.to.have.property('detail');
    expect(judge({ ...stopped, installed: false })).to.deep.include({
      ...verdict,
      detail: 'no such service',
    });
  });

  it('restarts for a write that no service can show', () => {
    const written = change({ ...host(), services: [] }, WANTED);
    expect(plan(WANTED, written).restartReasons).to.eql(['an earlier change is not yet in effect']);
    expect(plan(WANTED, restart(written)).restartReasons).to.eql([]);
  });
});

describe("judging RKE2's children", () => {
  const MACHINE = 'HKLM\\SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Environment';

  function rke2(containerd: Record<string, string>, layers?: Layers): ServiceFacts {
    const child = (name: string, values: object) => ({
      name,
      pid: 4,
      launchedBy: ['rke2'],
      environment: new Map(Object.entries({ ...WANTED, ...values })),
    });
    return {
      ...service('rke2', layers),
      processes: [child('kubelet', {}), child('containerd', containerd)],
    };
  }

  const held: [string, Record<string, string>, string][] = [
    [
      'accepts additions to NO_PROXY',
      { NO_PROXY: '.svc,a.test,10.42.0.0/16,.cluster.local' },
      'current',
    ],
    [
      "accepts a cluster domain of any name, in RKE2's order",
      { NO_PROXY: '.svc,a.test,.svc,.k8s.example,10.42.0.0/16,fd00::/56' },
      'current',
    ],
    ...['old.test', '.old.test', '10.9.8.7', '*'].map((left): (typeof held)[number] => [
      `notices that ${left} has left the registry`,
      { NO_PROXY: `a.test,.svc,${left},.svc,.cluster.local,10.42.0.0/16` },
      'stale',
    ]),
    ['takes no last name for the domain', { NO_PROXY: 'a.test,.svc,.old.test' }, 'stale'],
    ['misses no wanted entry', { NO_PROXY: '.svc,10.42.0.0/16' }, 'stale'],
    ['accepts no other URL, in any child', { HTTP_PROXY: OLD }, 'stale'],
  ];
  for (const [title, values, state] of held) {
    it(title, () => expect(judge(rke2(values)).state).to.equal(state));
  }

  const prefixed: [string, Values, Layers][] = [
    [MACHINE, { CONTAINERD_HTTP_PROXY: OLD }, {}],
    ['rke2\\Environment', {}, { Environment: [`CONTAINERD_HTTP_PROXY=${OLD}`] }],
  ];
  for (const [from, registry, layers] of prefixed) {
    it(`blames CONTAINERD_HTTP_PROXY in ${from}, and does not restart in vain`, () => {
      const overriddenBy = `CONTAINERD_HTTP_PROXY in ${from}`;
      expect(judge(rke2({ HTTP_PROXY: OLD }, layers), registry)).to.deep.include({
        state: 'overridden',
        differences: [
          {
            variable: 'HTTP_PROXY',
            holds: OLD,
            wanted: NEW,
            overriddenBy,
            through: 'CONTAINERD_HTTP_PROXY',
          },
        ],
        restartReasons: [],
      });
      expect(serviceProblem([judge(rke2({ HTTP_PROXY: OLD }, layers), registry)])?.hint)
        .to.include('Delete CONTAINERD_HTTP_PROXY')
        .and.not.include('align');
    });
  }

  it('ignores that prefix where containerd is a service of its own', () => {
    const { services } = plan(
      WANTED,
      host({ registry: { ...WANTED, CONTAINERD_HTTP_PROXY: OLD } }),
    );
    expect(services.map(({ state }) => state)).to.eql(['current', 'current']);
  });
});
