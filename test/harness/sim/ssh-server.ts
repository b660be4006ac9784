import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import ssh2, { type AuthContext, type Connection, type ParsedKey, type ServerChannel } from 'ssh2';
import type { ExecResult } from '../../../src/ssh/types.js';

/** How the port treats a new connection. */
export type PortState = 'open' | 'down' | 'silent';

export interface SshServerOptions {
  /** A private key in OpenSSH's format. */
  readonly hostKey: string;
  readonly user: string;
  /** A public key, as in authorized_keys. */
  readonly clientKey: string;
  state(): PortState;
  onLogin(): void;
  /** A rejection, or a null exit code, resets the connection. */
  exec(command: string, stdin: string): ExecResult | Promise<ExecResult>;
}

export interface SshServer {
  readonly port: number;
  /** Resets every open connection, as a power-off does. */
  dropConnections(): void;
  stop(): Promise<void>;
}

/** One host's sshd, on a free port of 127.0.0.1. */
export async function startSshServer(options: SshServerOptions): Promise<SshServer> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => undefined).on('close', () => sockets.delete(socket));
    // Windows answers a client's orderly close with a reset, which has crashed other tools.
    socket.end = () => socket.resetAndDestroy();
    socket.on('end', () => socket.resetAndDestroy());
    const state = options.state();
    // The port stays bound while the host is down: once released, anything could take it.
    if (state === 'down') socket.resetAndDestroy();
    else if (state === 'silent') socket.resume();
    else {
      const sshd = new ssh2.Server({ hostKeys: [options.hostKey] });
      sshd.on('connection', (client) => serve(client, socket, options)).injectSocket(socket);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const dropConnections = () => sockets.forEach((socket) => socket.resetAndDestroy());
  return {
    port: (server.address() as AddressInfo).port,
    dropConnections,
    async stop() {
      dropConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** Whether this is a request, with a good signature if it has one, to log in with that key. */
export function presentsKey(request: AuthContext, publicKey: string): boolean {
  const key = ssh2.utils.parseKey(publicKey) as ParsedKey;
  if (request.method !== 'publickey' || !request.key.data.equals(key.getPublicSSH())) return false;
  const { blob, signature, hashAlgo } = request;
  return !signature || key.verify(blob as Buffer, signature, hashAlgo) === true;
}

function serve(client: Connection, socket: Socket, options: SshServerOptions): void {
  client.on('error', () => undefined);
  client.on('authentication', (request) => {
    const isUser = request.username.toLowerCase() === options.user.toLowerCase();
    if (isUser && presentsKey(request, options.clientKey)) request.accept();
    else request.reject(['publickey']);
  });
  client.on('ready', () => options.onLogin());
  client.on('session', (acceptSession) => {
    acceptSession().on('exec', (accept, _reject, { command }) => {
      run(accept(), command, socket, options).catch(() => socket.resetAndDestroy());
    });
  });
}

async function run(
  channel: ServerChannel,
  command: string,
  socket: Socket,
  options: SshServerOptions,
): Promise<void> {
  const stdin = await text(channel.iterator({ destroyOnReturn: false }));
  if (socket.destroyed) return;
  const { stdout, stderr, exitCode } = await options.exec(command, stdin);
  if (stderr !== '') channel.stderr.write(stderr);
  if (stdout !== '') await new Promise((written) => channel.write(stdout, written));
  if (exitCode === null) return void socket.resetAndDestroy();
  channel.exit(exitCode);
  channel.end();
}
