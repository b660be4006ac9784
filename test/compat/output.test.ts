import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { PROXY_CA } from '../harness/support/certificates.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { admin, LEASE, startPod } from '../harness/support/cluster.js';
import { eventsOf } from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1 } from '../harness/support/scenes.js';
import { startWatch } from '../harness/support/watch.js';
import { podObject, PODS } from '../harness/support/workloads.js';
import { recordedAnnotations } from './recorded.js';

const each = (prefix: string, fields: string[]) => fields.map((field) => `${prefix}.${field}`);
const texts = (...names: string[]) => names.map((name) => `${name}: string`);

const PROBLEM = texts('code', 'message', 'hint');
const DESIRED = each('desired', texts('HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'));
const HOST = each('hosts[]', [...texts('name', 'address', 'user'), 'port: number']);
const FLEET = [
  ...DESIRED,
  ...HOST,
  ...each('hosts[]', [...texts('node', 'status'), 'restarted: boolean']),
  ...each('hosts[]', ['changes: array', 'restartReasons: array', 'blockers: array']),
  ...each('hosts[].services[]', [...texts('name', 'state'), 'differences: array']),
  ...each('hosts[].services[].processes[]', ['name: string', 'pid: number']),
];
const HALT = texts('revisions[]', 'host', 'cause', 'since');
const TURN = [...texts('host', 'node', 'goal', 'phase', 'owner', 'since'), 'cordoned: boolean'];

/** Each field of a document with its type, as `hosts[].port: number`. */
function fieldsOf(value: unknown, path = ''): string[] {
  if (value === null) return [`${path}: null`];
  if (Array.isArray(value)) {
    return [`${path}: array`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))];
  }
  if (typeof value !== 'object') return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, item]) =>
    fieldsOf(item, path === '' ? key : `${path}.${key}`),
  );
}

function expectFields(document: object, fields: string[]) {
  const present = fieldsOf(document);
  const missing = ['warnings: array', ...fields].filter((field) => !present.includes(field));
  expect(missing, 'missing fields').to.deep.equal([]);
}

describe('the exit codes and JSON fields of 2fdd91d', () => {
  const fleet = useFleet({ reset: 'once' });

  /** `outcome` is the document's `command`, its `result` and the exit code. */
  async function expectDocument(args: string[], outcome: string, fields: string[]) {
    const run = await wproxyJson(fleet(), args);
    const [command, result, code] = outcome.split(' ');
    expectExit(run, Number(code));
    expect(run.json).to.include({ schemaVersion: 1, command, result });
    expectFields(run.json, fields);
    return run.json;
  }

  before(async () => {
    await writeFile(join(fleet().dir, 'compat-ca.pem'), PROXY_CA.pem);
    await editInventory(fleet(), {
      'proxy.trustedCA': 'compat-ca.pem',
      'rollout.settle': '0s',
      serviceOverrides: 'align',
    });
    const own = ['HTTP_PROXY=http://own.example:8080'];
    await fleet().host('win-1').setServiceOverride('containerd', 'Environment', own);
  });

  it('an error before there is anything to report', async () => {
    const fields = [...each('error', PROBLEM), 'hosts: array'];
    const json = await expectDocument(['sync', '-i', 'missing.yaml'], 'error failed 1', fields);
    expect(json.desired).to.deep.equal({});
    expect(json.error?.code).to.equal('file-missing');
  });

  it('init', () =>
    expectDocument(
      ['init', '-i', 'compat-new.yaml', '--kubeconfig', 'kubeconfig'],
      'init changed 0',
      texts('inventory', 'source', 'nodes[]', 'next[]'),
    ));

  it('config', () =>
    expectDocument(['config'], 'config in-sync 0', [
      ...texts('inventory', 'source', 'settings.cluster.lockNamespace', 'settings.rollout.settle'),
      ...DESIRED,
      ...HOST,
      ...each('certificates[]', texts('thumbprint', 'subject', 'expires')),
    ]));

  it('doctor', () =>
    expectDocument(
      ['doctor', ...ONLY_WIN_1],
      'doctor in-sync 0',
      each('checks[]', texts('name', 'subject', 'outcome', 'message')),
    ));

  it('doctor, with a check that fails', () =>
    expectDocument(['doctor', '-i', 'missing.yaml'], 'doctor failed 1', ['checks[].hint: string']));

  it('doctor --url', () =>
    expectDocument(['doctor', '--url', 'https://api.default.svc'], 'doctor-url in-sync 0', [
      'url: string',
      ...each('verdicts[]', [...texts('client', 'entry', 'reason'), 'proxied: boolean']),
    ]));

  it('diff, with each kind of change and a pod that blocks the drain', async () => {
    await startPod(fleet(), podObject('bare', {}));
    const json = await expectDocument(['diff', ...ONLY_WIN_1], 'diff drift 2', [
      ...FLEET,
      'hosts[].restartReasons[]: string',
      ...each('hosts[].changes[]', [
        ...texts('kind', 'name', 'action', 'before', 'after', 'entries.added[]'),
        ...texts('subject', 'expires', 'service', 'registryValue'),
        ...['before: null', 'entries.removed: array'],
      ]),
      ...each('hosts[].services[].differences[]', [...texts('variable', 'wanted'), 'holds: null']),
      ...each('hosts[].blockers[]', texts('pod', 'cause', 'message', 'hint')),
      'hosts[].blockers[].temporary: boolean',
    ]);
    expect(json.hosts[0].changes.map(({ kind }) => kind)).to.include.members([
      'env',
      'certificate',
      'service-override',
      'shutdown-script',
    ]);
    await admin(fleet(), 'DELETE', `${PODS}/bare`);
  });

  it('verify, with drift', () => expectDocument(['verify'], 'verify drift 2', FLEET));

  it('sync --dry-run', () => expectDocument(['sync', '--dry-run'], 'diff drift 2', FLEET));

  it('a host that fails', async () => {
    await fleet().host('win-3').misbehave({ sshDown: true });
    const fields = each('hosts[].error', [...PROBLEM, 'step: string']);
    const json = await expectDocument(['diff'], 'diff failed 1', fields);
    expect(json.hosts[2].error).to.include({ step: 'observe', code: 'ssh-unreachable' });
    await fleet().host('win-3').misbehave({});
  });

  it('sync, deferred', async () => {
    const args = ['sync', '--max-restarts', '0'];
    const json = await expectDocument(args, 'sync deferred 3', each('deferred', PROBLEM));
    expect(json.deferred?.code).to.equal('restart-limit');
  });

  it('sync, with its metrics and Events', async () => {
    const args = ['sync', '--yes', '--metrics-file', 'compat.prom', ...ONLY_WIN_1];
    await expectDocument(args, 'sync changed 0', FLEET);
    const metrics = await readFile(join(fleet().dir, 'compat.prom'), 'utf8');
    expect(metrics.match(/^\w+/gm)).to.include.members([
      'wproxy_hosts',
      'wproxy_last_run_result',
      'wproxy_restarts',
      'wproxy_run_duration_seconds',
      'wproxy_last_run_timestamp_seconds',
      'wproxy_last_success_timestamp_seconds',
    ]);
    const steps = 'ShutdownScript Cordon Drain Write Restart Wait Verify Settle Uncordon Done';
    expect((await eventsOf(fleet())).map(({ reason }) => reason)).to.include.members(
      steps.split(' ').map((step) => `Proxy${step}`),
    );
  });

  it('verify, in sync', () => expectDocument(['verify', ...ONLY_WIN_1], 'verify in-sync 0', FLEET));

  it('watch', async () => {
    const watch = startWatch(fleet(), ONLY_WIN_1);
    const json = await watch.result(1).finally(async () => expectExit(await watch.stop(), 0));
    expect(json).to.include({ schemaVersion: 1, command: 'sync', result: 'in-sync' });
    expectFields(json, FLEET);
  });

  it('rollback', () => expectDocument(['rollback', ...ONLY_WIN_1], 'rollback changed 0', FLEET));

  it('sync, halted', async () => {
    const json = await expectDocument(['sync'], 'sync failed 1', each('error', PROBLEM));
    expect(json.error?.code).to.equal('halted');
  });

  it('status, halted', () => expectDocument(['status'], 'status failed 1', each('halts[]', HALT)));

  it('resume', () =>
    expectDocument(['resume'], 'resume changed 0', [
      ...each('lifted[]', HALT),
      'abandoned: array',
    ]));

  it('status, with nothing under way', () =>
    expectDocument(['status'], 'status in-sync 0', ['lock: null', 'halts: array', 'turns: array']));

  it('status, with a lock and an open turn', async () => {
    const annotations = recordedAnnotations('2fdd91d/sync-draining', 'win-1');
    const node = { metadata: { annotations }, spec: { unschedulable: true } };
    await admin(fleet(), 'PATCH', '/api/v1/nodes/win-1', node);
    const now = new Date().toISOString().replace('Z', '000Z');
    const spec = { holderIdentity: 'run-1', leaseDurationSeconds: 600, renewTime: now };
    await admin(fleet(), 'PATCH', LEASE, { spec });
    await expectDocument(['status'], 'status deferred 3', [
      ...each('lock', texts('identity', 'since')),
      ...each('turns[]', TURN),
    ]);
    await admin(fleet(), 'PATCH', LEASE, { spec: { holderIdentity: '' } });
  });

  it('resume --abandon', () =>
    expectDocument(['resume', '--abandon', 'win-1'], 'resume changed 0', [
      ...each('abandoned[]', TURN),
      'lifted: array',
    ]));
});
