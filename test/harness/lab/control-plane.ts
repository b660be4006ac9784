import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { apiClient, type ApiAccess } from '../fleet/api.js';
import { kubeconfig } from '../fleet/files.js';
import { statePath } from '../fleet/ledger.js';
import { freePort, startServer, type Server } from './processes.js';

const CONTROLLERS = 'disruption,replicaset,deployment,daemonset,garbagecollector,namespace';
const CLIENT_FLAGS = [
  '--kubeconfig=admin.kubeconfig',
  '--leader-elect=false',
  '--secure-port=0',
  '--kube-api-qps=500',
  '--kube-api-burst=500',
];

export interface ControlPlane {
  readonly access: ApiAccess;
  ready(): Promise<void>;
  /** Starts the controllers and the scheduler. */
  startControllers(): void;
  restartApiServer(downMs?: number): Promise<void>;
  stop(): Promise<void>;
}

/** Starts etcd and the API server from the programs in `bin`, and writes `kubectl` into `dir`. */
export async function startControlPlane(dir: string, bin: string): Promise<ControlPlane> {
  const file = (name: string) => statePath(dir, name);
  const servers = new Map<string, Server>();
  const start = (name: string, flags: string[]) => {
    const server = startServer(dir, name, [join(bin, name), ...flags]);
    servers.set(name, server);
    return server;
  };
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  await writeFile(file('tokens.csv'), `${token},admin,admin,system:masters\n`);
  await writeFile(file('accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));

  const [etcd, peer] = [await loopbackUrl(), await loopbackUrl()];
  start('etcd', etcdFlags(etcd, peer));
  const port = await freePort();
  const startApiServer = () => start('kube-apiserver', apiServerFlags(port, etcd));
  let apiServer = startApiServer();

  // The server signs its own certificate, and writes the key after it.
  await apiServer.until(() => existsSync(file('certificates/apiserver.key')));
  const ca = await readFile(file('certificates/apiserver.crt'), 'utf8');
  const access = { server: `https://127.0.0.1:${port}`, token, ca };
  await writeFile(file('admin.kubeconfig'), kubeconfig(access), { mode: 0o600 });
  await writeKubectl(dir, bin);

  let controllers: Server[] = [];
  const startControllers = () => {
    controllers = [
      start('kube-controller-manager', [...CLIENT_FLAGS, `--controllers=${CONTROLLERS}`]),
      start('kube-scheduler', CLIENT_FLAGS),
    ];
  };

  return {
    access,
    ready: () => untilReady(apiServer, access),
    startControllers,
    async restartApiServer(downMs) {
      // Controllers that lived through it would each catch up at their own pace, on stale caches.
      await Promise.all([apiServer, ...controllers].map((server) => server.stop()));
      await delay(downMs);
      apiServer = startApiServer();
      await untilReady(apiServer, access);
      startControllers();
    },
    async stop() {
      await Promise.all([...servers.values()].map((server) => server.stop()));
    },
  };
}

function etcdFlags(client: string, peer: string): string[] {
  return [
    '--data-dir=etcd',
    '--unsafe-no-fsync',
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
  ];
}

function apiServerFlags(port: number, etcd: string): string[] {
  return [
    `--etcd-servers=${etcd}`,
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--cert-dir=certificates',
    '--token-auth-file=tokens.csv',
    '--authorization-mode=RBAC',
    '--service-account-issuer=https://kubernetes.default.svc',
    '--service-account-key-file=accounts.key',
    '--service-account-signing-key-file=accounts.key',
    '--service-cluster-ip-range=10.96.0.0/16',
    '--endpoint-reconciler-type=none',
    // No controller runs that would make default accounts or lift a new Node's not-ready taint.
    '--disable-admission-plugins=ServiceAccount,TaintNodesByCondition',
  ];
}

function untilReady(apiServer: Server, access: ApiAccess): Promise<void> {
  return apiServer.until(() =>
    apiClient(access)('GET', '/readyz').then(
      ({ status }) => status === 200,
      () => false,
    ),
  );
}

async function writeKubectl(dir: string, bin: string): Promise<void> {
  const words = [
    join(bin, 'kubectl'),
    `--kubeconfig=${statePath(dir, 'admin.kubeconfig')}`,
    `--cache-dir=${statePath(dir, 'kubectl-cache')}`,
  ].map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
  await writeFile(join(dir, 'kubectl'), `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`, {
    mode: 0o755,
  });
}

async function loopbackUrl(): Promise<string> {
  return `http://127.0.0.1:${await freePort()}`;
}
