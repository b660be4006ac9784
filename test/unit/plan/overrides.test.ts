import { expect } from 'chai';
import {
  edit,
  editLayers,
  host,
  type Layers,
  layersOf,
  NEW,
  OLD,
  plan,
  synced,
  undo,
  undoPlan,
} from './support.js';

const WANTED = { HTTP_PROXY: NEW };
const ALIGN = { ...WANTED, align: true };
const [old, right, PATH] = [`HTTP_PROXY=${OLD}`, `HTTP_PROXY=${NEW}`, 'PATH=C:\\k'];
const hostWith = (layers: Layers) => host({ registry: WANTED, layers });

/** `blamed` is the layer to report, and `aligned` the layers after align, where they differ. */
const CASES: Record<string, { layers: Layers; blamed?: string; aligned?: Layers }> = {
  'another URL in Environment': {
    layers: { Environment: [old, PATH] },
    blamed: 'Environment',
    aligned: { Environment: [right, PATH] },
  },
  'another URL in AppEnvironment': {
    layers: { AppEnvironment: [PATH, old] },
    blamed: 'AppEnvironment',
    aligned: { AppEnvironment: [PATH, right] },
  },
  'another URL in AppEnvironmentExtra, in lower case': {
    layers: { AppEnvironmentExtra: [`http_proxy=${OLD}`] },
    blamed: 'AppEnvironmentExtra',
    aligned: { AppEnvironmentExtra: [`http_proxy=${NEW}`] },
  },
  'an AppEnvironment that leaves the proxy out': {
    layers: { AppEnvironment: [PATH] },
    blamed: 'AppEnvironment',
    aligned: { AppEnvironment: [PATH, right] },
  },
  'an empty entry that hides the proxy': {
    layers: { Environment: ['HTTP_PROXY='] },
    blamed: 'Environment',
    aligned: { Environment: [right] },
  },
  'a variable that should be unset': {
    layers: { Environment: [PATH, 'NO_PROXY=*'] },
    blamed: 'Environment',
    aligned: { Environment: [PATH] },
  },
  'nothing but such a variable': {
    layers: { AppEnvironmentExtra: ['NO_PROXY=*'] },
    blamed: 'AppEnvironmentExtra',
    aligned: {},
  },
  'two layers that differ': {
    layers: { Environment: [old], AppEnvironmentExtra: [old] },
    blamed: 'AppEnvironmentExtra',
    aligned: { Environment: [right], AppEnvironmentExtra: [right] },
  },
  'a wrong layer under a right one': {
    layers: { Environment: [old], AppEnvironmentExtra: [right] },
    aligned: { Environment: [right], AppEnvironmentExtra: [right] },
  },
  'the right value': { layers: { Environment: [right] } },
  'other variables only': { layers: { AppEnvironmentExtra: [PATH, 'HTTP_PROXY_USER=svc'] } },
  'an empty entry where none is wanted': { layers: { Environment: ['HTTPS_PROXY='] } },
};

describe("a service's own environment", () => {
  for (const [title, { layers, blamed, aligned }] of Object.entries(CASES)) {
    describe(`with ${title}`, () => {
      it(`is ${blamed ? 'overridden' : 'current'}, with no change and no restart`, () => {
        const made = plan(WANTED, hostWith(layers));
        const [{ state, differences }] = made.services;
        expect(made).to.deep.include({ changes: [], restartReasons: [] });
        expect(state).to.equal(blamed ? 'overridden' : 'current');
        expect(differences.map((each) => each.overriddenBy)).to.eql(
          blamed ? [`kubelet\\${blamed}`] : [],
        );
      });

      it(aligned ? 'is aligned, reversibly' : 'is left alone by align', () => {
        const reasons = aligned ? ['service overrides change'] : [];
        expect(plan(ALIGN, hostWith(layers)).restartReasons).to.eql(reasons);
        const after = synced(hostWith(layers), ALIGN);
        expect(layersOf(after)).to.eql(aligned ?? layers);
        expect(plan(ALIGN, after).services[0].state).to.equal('current');
        expect(layersOf(undo(after))).to.eql(layers);
      });
    });
  }

  it('names service and registry value in the change, and a change of credentials', () => {
    const [HTTP_PROXY, masked] = ['http://svc:new@p.example', 'http://svc:***@p.example'];
    const layers = { Environment: ['HTTP_PROXY=http://svc:old@p.example'] };
    expect(
      plan({ HTTP_PROXY, align: true }, host({ registry: { HTTP_PROXY }, layers })).changes,
    ).to.eql([
      {
        kind: 'service-override',
        name: 'HTTP_PROXY',
        action: 'update',
        before: masked,
        after: masked,
        reason: 'credentials changed',
        service: 'kubelet',
        registryValue: 'kubelet\\Environment',
      },
    ]);
  });

  it('does not hide a stale variable beside an overridden one', () => {
    const facts = edit(hostWith({ Environment: [old] }), { NO_PROXY: '.svc' });
    const made = plan({ ...WANTED, NO_PROXY: '.svc' }, { ...facts, services: [facts.services[0]] });
    expect(made.services[0].state).to.equal('overridden');
    expect(made.restartReasons).to.eql(['services hold old values']);
  });

  it('is not aligned for variables of env', () => {
    const facts = host({ registry: { MODE: 'a' }, layers: { Environment: ['MODE=b'] } });
    const made = plan({ env: { MODE: 'a' }, align: true }, facts);
    expect(made.changes).to.eql([]);
    expect(made.services[0].state).to.equal('overridden');
  });

  it('keeps what others edited since, in a rollback', () => {
    const after = synced(hostWith({ Environment: [old, PATH] }), ALIGN);
    const edited = editLayers(after, { Environment: [right, 'PATH=D:\\k'] });
    expect(layersOf(undo(edited))).to.eql({ Environment: [old, 'PATH=D:\\k'] });
  });

  it('is not created again by a rollback once someone has deleted it', () => {
    const after = synced(hostWith({ AppEnvironment: [PATH, old] }), ALIGN);
    expect(undoPlan(editLayers(after, { AppEnvironment: [] })).changes).to.eql([]);
  });
});
