import { expect } from 'chai';
import { planWarnings } from '../../../src/plan/plan.js';
import { DIRECT } from '../../../src/proxy/winhttp.js';
import type { HostFacts, WinHttpProxy } from '../../../src/windows/types.js';
import {
  change,
  host,
  NEW,
  OLD,
  plan,
  PLANTED,
  rollBack,
  synced,
  undo,
  type Wanted,
} from './support.js';

const A = { proxy: 'http=a.example:80;https=a.example:80', bypass: '*.svc;10.*' };
const B = { proxy: 'http=b.example:80', bypass: '' };
const THEIRS = { proxy: 'installer.example:8080', bypass: '<local>' };

/** What the host held, what was synced (undefined: not managed), and what it holds afterwards. */
const CASES: [string, WinHttpProxy, (WinHttpProxy | undefined)[], WinHttpProxy][] = [
  ['sets it', DIRECT, [A], A],
  ['changes it', THEIRS, [A, B], B],
  ['removes what it set', DIRECT, [A, undefined], DIRECT],
  ['puts back what it first found', THEIRS, [A, B, undefined], THEIRS],
  ['puts back a value that was right at first', A, [A, B, undefined], A],
  ['leaves a value that was right all along', A, [A, undefined], A],
  ['leaves it alone when it is not managed', THEIRS, [undefined], THEIRS],
];

describe('planning the WinHTTP proxy', () => {
  for (const [title, before, history, after] of CASES) {
    it(`${title}, reversibly`, () => {
      const settings = history.map((winhttp) => ({ winhttp }));
      const last = synced(host({ winhttp: before }), ...settings);
      const previous = synced(host({ winhttp: before }), ...settings.slice(0, -1));
      expect(last.winhttp).to.eql(after);
      expect([undo(last).winhttp, rollBack(last).winhttp]).to.eql([
        previous.winhttp,
        previous.winhttp,
      ]);
    });
  }

  it('shows the change, and needs no restart', () => {
    expect(plan({ winhttp: A }, host({ winhttp: B }))).to.deep.include({
      changes: [
        {
          kind: 'winhttp',
          name: 'WinHTTP proxy',
          action: 'update',
          before: B.proxy,
          after: `${A.proxy}, bypassing *.svc;10.*`,
        },
      ],
      restartReasons: [],
    });
  });

  it('ignores order, case and separators, but not an entry', () => {
    const respelled = { proxy: 'HTTPS=a.example:80 http=A.example:80', bypass: '10.*; *.SVC;' };
    expect(plan({ winhttp: A }, host({ winhttp: respelled })).changes).to.eql([]);
    expect(
      plan({ winhttp: A }, host({ winhttp: { ...A, bypass: '10.*' } })).changes,
    ).to.have.length(1);
  });

  it('repairs an edit while it is managed, and keeps it once it is not', () => {
    const edited = { ...synced(host(), { winhttp: A }), winhttp: THEIRS };
    expect(change(edited, { winhttp: A }).winhttp).to.eql(A);
    expect(plan({}, edited).changes).to.eql([]);
  });

  for (const steps of [0, 1]) {
    it(`still puts the first value back after a write that broke off at step ${steps}`, () => {
      const broken = change(
        synced(host({ winhttp: THEIRS }), { winhttp: A }),
        { winhttp: B },
        steps,
      );
      expect(change(broken, {}).winhttp).to.eql(THEIRS);
    });
  }

  it('does not take an unreadable value for the right one', () => {
    const [{ before }] = plan({ winhttp: A }, host({ winhttp: null })).changes;
    expect(before).to.equal('(unreadable)');
  });
});

describe('the warning about the WinHTTP proxy', () => {
  const warnings = (wanted: Wanted, facts: HostFacts) => planWarnings(plan(wanted, facts), facts);
  const using = (proxy: string) => host({ winhttp: { proxy, bypass: '' } });
  const WANTED = {
    HTTP_PROXY: `http://svc:${PLANTED};x@new.example:3128/`,
    HTTPS_PROXY: 'http://tls.example',
  };

  for (const proxy of ['', 'NEW.example:3128', NEW, 'http=new.example:3128;https=tls.example:80']) {
    it(`is not given for "${proxy}"`, () => {
      expect(warnings(WANTED, using(proxy))).to.eql([]);
    });
  }

  for (const proxy of [
    OLD,
    'new.example:8080',
    'http=[fd00::8]:3128',
    'http=new.example:3128;https=old.example:3128',
  ]) {
    it(`names ${proxy} and the key, and changes nothing`, () => {
      expect(warnings(WANTED, using(proxy)).join())
        .to.include(proxy)
        .and.include('proxy.winhttp: true');
      expect(plan(WANTED, using(proxy)).values.winhttp).to.eql([]);
    });
  }

  it('names another remedy where no proxy is wanted', () => {
    expect(warnings({}, using(OLD)).join()).to.include('netsh winhttp reset proxy');
  });

  it('is not given for a value that the plan replaces', () => {
    expect(warnings({ HTTP_PROXY: 'http://b.example', winhttp: B }, using(OLD))).to.eql([]);
  });

  it('says that an unreadable value is lost, if it is to be replaced', () => {
    expect(warnings({}, host({ winhttp: null })).join()).to.match(/cannot be read\. See/);
    expect(warnings({ winhttp: A }, host({ winhttp: null })).join()).to.include(
      'cannot put it back',
    );
  });

  for (const proxy of [
    `http://svc:${PLANTED}@old.example:3128`,
    `http=svc:${PLANTED}; =@x@old.example;https=${PLANTED}@old.example`,
    `old.example:3128:svc:${PLANTED}`,
    `old.example:3128:svc:x=${PLANTED}`,
  ]) {
    it(`hides the password of ${proxy}, as the diff does`, () => {
      const texts = [warnings(WANTED, using(proxy)), plan({ winhttp: A }, using(proxy)).changes];
      for (const text of texts)
        expect(JSON.stringify(text)).to.include('old.example').and.not.include(PLANTED);
    });
  }
});
