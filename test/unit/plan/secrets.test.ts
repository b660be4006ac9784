import { expect } from 'chai';
import { showDesired } from '../../../src/plan/desired.js';
import { type HostPlan, planHost } from '../../../src/plan/plan.js';
import { storedTarget } from '../../../src/plan/target.js';
import {
  change,
  desired,
  edit,
  expandable,
  host,
  NEW,
  plan,
  PLANTED,
  RESTARTS,
  synced,
  undo,
  undoPlan,
} from './support.js';

const URL = `http://svc:${PLANTED}@proxy.example:3128`;
const SECRET = { secrets: { TOKEN: PLANTED } };
const PLAIN = { env: { TOKEN: 'plain' } };
const JAVA = { HTTP_PROXY: URL, env: { JAVA_OPTS: `-Dhttp.proxyPassword=${PLANTED} -Xmx1g` } };
const withOwnValue = () => host({ registry: { TOKEN: PLANTED } });
const holdingSecret = () => synced(host(), SECRET);

const PLANS: Record<string, () => HostPlan> = {
  'a new password': () => plan({ HTTP_PROXY: URL }, host()),
  'a new token': () => plan({ HTTP_PROXY: `http://${PLANTED}@proxy.example` }, host()),
  'a token in a variable of env': () =>
    plan({ env: { PIP_INDEX_URL: `https://${PLANTED}@index.example/simple` } }, host()),
  'an old password': () => plan({}, host({ registry: { HTTP_PROXY: URL } })),
  'a password in a variable of env': () => plan({ env: { PIP_PROXY: URL } }, host()),
  'a password in an override': () =>
    plan({}, host({ layers: { Environment: [`http_proxy=${URL}`] } })),
  'a password in an override that is aligned': () =>
    plan({ align: true }, host({ layers: { Environment: [`http_proxy=${URL}`] } })),
  'a password pasted into NO_PROXY': () =>
    plan({}, host({ registry: { NO_PROXY: `.svc,${URL}` } })),
  'a new secret': () => plan(SECRET, host()),
  'the old value of a secret': () => plan({ secrets: { TOKEN: 'next' } }, holdingSecret()),
  'a secret taken out of env': () => plan({}, holdingSecret()),
  'a secret that a plain value replaces': () => plan(PLAIN, holdingSecret()),
  'that secret, while services still hold it': () => plan(PLAIN, change(holdingSecret(), PLAIN)),
  'a secret that was there first, given back': () =>
    plan({}, synced(host({ registry: { TOKEN: PLANTED } }), { secrets: { TOKEN: 'next' } }, PLAIN)),
  'a secret that is rolled back': () => undoPlan(holdingSecret()),
  'a secret that a rollback brings back': () => undoPlan(synced(holdingSecret(), {})),
  'a rolled-back secret that services still hold': () => undoPlan(undo(holdingSecret())),
  'a secret that wproxy only restarted for, rolled back': () =>
    undoPlan(synced(edit(host(), { TOKEN: PLANTED }), SECRET)),
  'a secret that wproxy only retyped, rolled back': () =>
    undoPlan(synced(host({ registry: { TOKEN: expandable(PLANTED) } }), SECRET)),
  "the proxy's password inside a value of env": () => plan(JAVA, host()),
  'that password, once it has been replaced': () =>
    plan({ env: { JAVA_OPTS: '-Xmx1g' } }, synced(host(), JAVA)),
  'that password, in a rollback': () => undoPlan(synced(host(), JAVA)),
  'a password that only the URL percent-encodes': () =>
    plan({ HTTP_PROXY: URL.replace('@', '%23@'), env: { LOGIN: `svc ${PLANTED}#` } }, host()),
  'a secret inside another value': () => plan({ ...SECRET, env: { A: `key=${PLANTED}` } }, host()),
  "a host's own value": () => plan(PLAIN, withOwnValue()),
  "a host's own value, while services still hold it": () =>
    plan(PLAIN, change(withOwnValue(), PLAIN)),
  "a host's own value, given back": () => plan({}, synced(withOwnValue(), PLAIN)),
  "a host's own value, in a rollback": () => undoPlan(synced(withOwnValue(), PLAIN)),
  'a value set by hand over that of wproxy': () =>
    plan(PLAIN, edit(synced(host(), PLAIN), { TOKEN: PLANTED })),
  "a service's own value": () =>
    plan(PLAIN, host({ layers: { Environment: [`TOKEN=${PLANTED}`] } })),
  'a secret of settings that are no longer known': () => {
    const facts = change(host(), SECRET);
    return planHost(storedTarget(facts), facts, RESTARTS);
  },
};

const FOUND_URLS = {
  [`svc:${PLANTED}@proxy.example:3128`]: 'svc:***@proxy.example:3128',
  [`http://${PLANTED}:@proxy.example:3128`]: 'http://***@proxy.example:3128',
  [`http://a/${PLANTED}@proxy.example:3128`]: 'http://***@proxy.example:3128',
  [`${PLANTED}@proxy.example:3128`]: '***@proxy.example:3128',
  [`http://svc:1#/@ ${PLANTED}@proxy.example`]: 'http://svc:***@proxy.example',
  [`http://CORP\\svc:${PLANTED}@proxy.example`]: 'http://CORP\\svc:***@proxy.example',
  [`http://me@corp.example:${PLANTED}@proxy.example`]: 'http://me@corp.example:***@proxy.example',
  [`http//svc:${PLANTED}@proxy.example`]: 'http//svc:***@proxy.example',
  [`http://svc:${PLANTED}%40proxy.example:3128`]: 'http://svc:***',
  [`proxy.example:3128:svc:${PLANTED}`]: 'proxy.example:***',
  [`http://proxy.example:3128@svc:${PLANTED}`]: 'http://proxy.example:***@svc:***',
  '"http://proxy.example:3128/" ': '"http://proxy.example:3128/" ',
  'http://[fd00::8]:3128': 'http://[fd00::8]:3128',
  'proxy.example': 'proxy.example',
};

describe('what a plan shows', () => {
  for (const [title, make] of Object.entries(PLANS)) {
    it(`masks ${title}`, () => {
      const { changes, services, restartReasons } = make();
      const text = JSON.stringify({ changes, services, restartReasons }).toLowerCase();
      expect(text).to.include('***').and.not.to.include(PLANTED.toLowerCase());
    });
  }

  for (const [found, before] of Object.entries(FOUND_URLS)) {
    it(`is ${before} for a node's ${found}`, () => {
      const { changes, services } = plan(
        { HTTP_PROXY: NEW },
        host({ registry: { HTTP_PROXY: found } }),
      );
      expect([changes[0].before, services[0].differences[0].holds]).to.eql([before, before]);
    });
  }

  it('says that a secret changed', () => {
    const [{ reason }] = plan({ secrets: { TOKEN: 'next' } }, holdingSecret()).changes;
    expect(reason).to.equal('secret value changed');
  });

  it('includes plain values in a rollback', () => {
    expect(undoPlan(synced(host(), PLAIN)).changes[0].before).to.equal('plain');
  });

  it('includes an earlier value that wproxy wrote', () => {
    const { changes } = plan({ env: { TOKEN: 'next' } }, synced(withOwnValue(), PLAIN));
    expect(changes).to.containSubset([{ before: 'plain', after: 'next' }]);
  });

  it("finds the proxy's password however a value of env encodes it", () => {
    const env = {
      A: '-Dpassword=Egret%408%2fw%21',
      B: 'login svc Egret%408/w!',
      C: `Basic ${btoa('svc:Egret@8/w!')}`,
    };
    const shown = showDesired(
      desired({ HTTP_PROXY: 'http://svc:Egret%408%2Fw!@proxy.example', env }),
    );
    expect(shown).to.include({ A: '***', B: '***', C: '***' });
  });

  it('looks for a short password only as a whole word', () => {
    const env = { A: 'pw=elm;', B: 'helm', C: 'http://svc:elm@pip.example' };
    expect(showDesired(desired({ HTTP_PROXY: 'http://svc:elm@proxy.example', env }))).to.include({
      A: '***',
      B: 'helm',
      C: 'http://svc:***@pip.example',
    });
  });

  it('has the desired values masked', () => {
    expect(showDesired(desired({ HTTP_PROXY: URL, env: { MODE: 'a:b' }, ...SECRET }))).to.eql({
      HTTP_PROXY: 'http://svc:***@proxy.example:3128',
      HTTPS_PROXY: null,
      NO_PROXY: null,
      MODE: 'a:b',
      TOKEN: '***',
    });
  });
});
