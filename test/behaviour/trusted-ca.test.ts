import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { NO_PROXY } from '../harness/fleet/objects.js';
import { PROXY_CA, SECOND_CA } from '../harness/support/certificates.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { admin, PROXY_PATH } from '../harness/support/cluster.js';
import { countOf } from '../harness/support/evidence.js';

const CONFIG_MAPS = '/api/v1/namespaces/openshift-config/configmaps';
const [FIRST, SECOND] = [PROXY_CA.thumbprint, SECOND_CA.thumbprint];

describe("the life of a proxy's CA on one node", () => {
  const fleet = useFleet({ reset: 'once' });
  const host = () => fleet().host('win-1');

  function setBundle(...authorities: { pem: string }[]) {
    const data = { 'ca-bundle.crt': authorities.map(({ pem }) => pem).join('') };
    return admin(fleet(), 'PATCH', `${CONFIG_MAPS}/user-ca`, { data });
  }

  /** Runs a command that must succeed, and returns what the fleet saw of it. */
  async function run(command: string) {
    const disruptions = () =>
      Promise.all([countOf(fleet(), 'cordon'), countOf(fleet(), 'shutdown')]);
    const [cordonsBefore, restartsBefore] = await disruptions();
    const { code, stdout } = await wproxyJson(fleet(), [command, '--limit', 'win-1']);
    expect(code, stdout).to.equal(0);
    const [cordons, restarts] = await disruptions();
    expect(cordons - cordonsBefore).to.equal(restarts - restartsBefore);
    const store = await host().rootCertificates();
    return {
      restarts: restarts - restartsBefore,
      roots: [FIRST, SECOND].filter((root) => store.includes(root)),
    };
  }

  before(async () => {
    await editInventory(fleet(), { 'antrea.cleanup': 'off' });
    await admin(fleet(), 'POST', CONFIG_MAPS, { metadata: { name: 'user-ca' } });
    await admin(fleet(), 'PATCH', PROXY_PATH, { spec: { trustedCA: { name: 'user-ca' } } });
    await setBundle(PROXY_CA);
  });

  it('shows in the diff with subject, expiry and thumbprint', async () => {
    const { code, stdout } = await wproxy(fleet(), ['diff', '--limit', 'win-1']);
    expect(code).to.equal(2);
    expect(stdout).to.include(PROXY_CA.subject).and.include('2095-06-06').and.include(FIRST);
  });

  it('is imported in the same restart as the variables', async () => {
    expect(await run('sync')).to.eql({ restarts: 1, roots: [FIRST] });
    expect(await host().serviceEnvironment('containerd')).to.include({ NO_PROXY });
  });

  it('is rotated, with a restart', async () => {
    await setBundle(SECOND_CA);
    expect(await run('sync')).to.eql({ restarts: 1, roots: [SECOND] });
  });

  it('is rolled back, and the variables stay', async () => {
    expect(await run('rollback')).to.eql({ restarts: 1, roots: [FIRST] });
    expect(await host().serviceEnvironment('containerd')).to.include({ NO_PROXY });
  });

  it('needs no change when the store has the new root already', async () => {
    await host().addRootCertificate(SECOND_CA.der);
    await setBundle(PROXY_CA, SECOND_CA);
    expect(await run('sync')).to.eql({ restarts: 0, roots: [FIRST, SECOND] });
  });

  it("is removed without a restart if so set, and the admin's own root stays", async () => {
    await editInventory(fleet(), { 'rollout.restartOnCaChange': false });
    await admin(fleet(), 'PATCH', PROXY_PATH, { spec: { trustedCA: null } });
    expect(await run('sync')).to.eql({ restarts: 0, roots: [SECOND] });
  });
});
