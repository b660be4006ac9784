import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream';

const BY_NAME = 3;

/** SOCKS 5 without authentication. It notes each host that it is asked for, and dials 127.0.0.1. */
export async function startSocksProxy() {
  const asked: string[] = [];
  async function serve(client: Socket) {
    await once(client, 'data');
    client.write(Buffer.from([5, 0]));
    const [request]: Buffer[] = await once(client, 'data');
    const host = request.subarray(4, -2);
    asked.push(request[3] === BY_NAME ? host.subarray(1).toString() : host.join('.'));
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    const upstream = connect(request.readUInt16BE(request.length - 2), '127.0.0.1');
    pipeline(client, upstream, client, () => undefined);
  }
  const server = createServer((client) => void serve(client).catch(() => client.destroy()));
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  const url = `socks5://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, asked, stop: () => void server.close() };
}
