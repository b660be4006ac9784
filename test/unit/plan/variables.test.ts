import { expect } from 'chai';
import {
  change,
  edit,
  expandable,
  type Found,
  host,
  NEW,
  OLD,
  plan,
  registryOf,
  synced,
  type Wanted,
} from './support.js';

const CHANGE = ['variables change'];
const ODD = `http://svc:a%23b$c'd&e@proxy.example:3128`;

interface Case {
  found: Found['registry'];
  wanted: Wanted;
  changes: object[];
  restart: string[];
}

const inSync = (found: Case['found'], wanted: Wanted) => ({
  found,
  wanted,
  changes: [],
  restart: [],
});

const CASES: Record<string, Case> = {
  'no proxy on either side': inSync({ OTHER: 'kept' }, {}),
  'the same URL under a lower-case name': inSync({ http_proxy: NEW }, { HTTP_PROXY: NEW }),
  'NO_PROXY in another order and case': inSync(
    { NO_PROXY: '.svc,.larch.test' },
    { NO_PROXY: '.LARCH.test,.svc' },
  ),
  'NO_PROXY with spaces, blanks and repeats': inSync(
    { NO_PROXY: ' .svc, a.test,,.svc,' },
    { NO_PROXY: '.svc,a.test' },
  ),
  'a missing variable': {
    found: {},
    wanted: { HTTPS_PROXY: NEW },
    changes: [{ name: 'HTTPS_PROXY', action: 'add', before: null, after: NEW }],
    restart: CHANGE,
  },
  'another URL': {
    found: { HTTP_PROXY: OLD },
    wanted: { HTTP_PROXY: NEW },
    changes: [{ name: 'HTTP_PROXY', action: 'update', before: OLD, after: NEW }],
    restart: CHANGE,
  },
  'a default port left out': {
    found: { HTTP_PROXY: 'http://[fd00::8]' },
    wanted: { HTTP_PROXY: 'http://[fd00::8]:80' },
    changes: [
      {
        name: 'HTTP_PROXY',
        action: 'update',
        before: 'http://[fd00::8]',
        after: 'http://[fd00::8]:80',
      },
    ],
    restart: CHANGE,
  },
  'a proxy taken away, which wproxy never wrote': {
    found: { HTTP_PROXY: OLD, HTTPS_PROXY: OLD, NO_PROXY: '.svc', ALL_PROXY: OLD },
    wanted: {},
    changes: [
      { name: 'HTTP_PROXY', action: 'remove', before: OLD, after: null },
      { name: 'HTTPS_PROXY', action: 'remove', before: OLD, after: null },
      {
        name: 'NO_PROXY',
        action: 'remove',
        before: '.svc',
        after: null,
        entries: { added: [], removed: ['.svc'] },
      },
    ],
    restart: CHANGE,
  },
  'a password that differs only in case': {
    found: { HTTP_PROXY: 'http://svc:heron@p.example' },
    wanted: { HTTP_PROXY: 'http://svc:Heron@p.example' },
    changes: [
      {
        name: 'HTTP_PROXY',
        action: 'update',
        before: 'http://svc:***@p.example',
        after: 'http://svc:***@p.example',
        reason: 'credentials changed',
      },
    ],
    restart: CHANGE,
  },
  'NO_PROXY with semicolons': {
    found: { NO_PROXY: '.svc;.larch.test' },
    wanted: { NO_PROXY: '.svc,.larch.test' },
    changes: [
      {
        name: 'NO_PROXY',
        action: 'update',
        before: '.svc;.larch.test',
        after: '.svc,.larch.test',
        entries: { added: ['.svc', '.larch.test'], removed: ['.svc;.larch.test'] },
      },
    ],
    restart: CHANGE,
  },
  'a bare name against its suffix': {
    found: { NO_PROXY: '.svc,larch.test' },
    wanted: { NO_PROXY: '.svc,.larch.test' },
    changes: [
      {
        name: 'NO_PROXY',
        action: 'update',
        before: '.svc,larch.test',
        after: '.svc,.larch.test',
        entries: { added: ['.larch.test'], removed: ['larch.test'] },
      },
    ],
    restart: CHANGE,
  },
  'a value of env that differs only in case': {
    found: { MODE: 'fast' },
    wanted: { env: { Mode: 'Fast' } },
    changes: [{ name: 'Mode', action: 'update', before: '***', after: 'Fast' }],
    restart: CHANGE,
  },
  'the right text as REG_EXPAND_SZ': {
    found: { HTTP_PROXY: expandable(NEW) },
    wanted: { HTTP_PROXY: NEW },
    changes: [
      {
        name: 'HTTP_PROXY',
        action: 'update',
        before: NEW,
        after: NEW,
        reason: 'stored as REG_EXPAND_SZ',
      },
    ],
    restart: [],
  },
  'an empty variable where none is wanted': {
    found: { HTTP_PROXY: '' },
    wanted: {},
    changes: [{ name: 'HTTP_PROXY', action: 'remove', before: '', after: null }],
    restart: [],
  },
};

describe('planning variables', () => {
  for (const [title, { found, wanted, changes, restart }] of Object.entries(CASES)) {
    it(title, () => {
      const made = plan(wanted, host({ registry: found }));
      expect(made.changes).to.eql(changes.map((each) => ({ kind: 'env', ...each })));
      expect(made.values.variables).to.have.length(changes.length);
      expect(made.restartReasons).to.eql(restart);
    });
  }

  it('writes a URL byte for byte, as REG_SZ', () => {
    const facts = host({ registry: { HTTP_PROXY: expandable(ODD) } });
    expect(registryOf(change(facts, { HTTP_PROXY: ODD }))).to.eql({ HTTP_PROXY: ODD });
  });

  it('restarts for REG_EXPAND_SZ that Windows did expand', () => {
    const booted = host({ registry: { HTTP_PROXY: 'http://a:Windows_NT@p.example' } });
    const HTTP_PROXY = 'http://a:%OS%@p.example';
    const facts = edit(booted, { HTTP_PROXY: expandable(HTTP_PROXY) });
    expect(plan({ HTTP_PROXY }, facts).restartReasons).to.eql(['services hold old values']);
  });
});

describe('a name taken out of env', () => {
  const cases: [string, Found['registry'], Wanted[], Found['registry']][] = [
    ['goes if wproxy added it', {}, [{ env: { A: '1' } }], {}],
    ['goes after several changes', {}, [{ env: { A: '1' } }, { env: { a: '2' } }], {}],
    [
      'stays if it was right already',
      { A: '1' },
      [{ env: { A: '1' }, HTTP_PROXY: NEW }],
      { A: '1' },
    ],
    [
      'gets back what wproxy replaced',
      { A: '0' },
      [{ env: { A: '1' } }, { env: { A: '2' } }],
      { A: '0' },
    ],
    [
      'gets back its type too',
      { A: expandable('%OS%') },
      [{ env: { A: '1' } }],
      { A: expandable('%OS%') },
    ],
  ];
  for (const [title, registry, history, left] of cases) {
    it(title, () => {
      expect(registryOf(synced(host({ registry }), ...history, {}))).to.eql(left);
    });
  }

  it("is someone else's from then on", () => {
    const released = synced(host(), { env: { A: '1' } }, {});
    expect(plan({}, edit(released, { A: 'theirs' })).changes).to.eql([]);
  });
});

describe("OpenShift's unrepaired NO_PROXY", () => {
  for (const [exact, repaired] of [
    ['*.corp.example,.svc', '.corp.example,.svc'],
    ['10.44.*;.svc', '10.44.0.0/16,.svc'],
  ]) {
    for (const held of [exact, repaired]) {
      it(`${exact} changes nothing on a host that holds ${held}`, () => {
        const facts = host({
          registry: { NO_PROXY: held },
          layers: { Environment: [`NO_PROXY=${held}`] },
        });
        const { changes, restartReasons } = plan({ NO_PROXY: exact, align: true }, facts);
        expect([changes, restartReasons]).to.eql([[], []]);
      });
    }
  }

  it('is repaired with a restart only where Go would see a difference', () => {
    const reasons = (held: string, NO_PROXY: string) =>
      plan({ NO_PROXY }, host({ registry: { NO_PROXY: held } })).restartReasons;
    expect(reasons('*.corp.example', '.corp.example')).to.eql([]);
    expect(reasons('10.44.*', '10.44.0.0/16')).to.eql(['variables change']);
  });
});
