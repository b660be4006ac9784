import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import { useFleet } from '../harness/fleet/mocha.js';
import { OUTSIDE } from '../harness/fleet/names.js';
import { editInventory, wproxy } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';
import { imageFor } from '../harness/support/images.js';
import { newAuthority, newServer } from '../harness/support/pki.js';
import { SECRET } from '../harness/support/scenes.js';

const README = readFileSync(new URL('../../README.md', import.meta.url), 'utf8');
const blockOf = (language: string) => README.split(`\`\`\`${language}\n`)[1].split('```')[0];
const linesOf = (text: string) => text.replace(/:\d{4,5}\b/g, ':PORT').split('\n');

describe("the README's proxy that inspects TLS", () => {
  const fleet = useFleet({ reset: 'once' });
  const { manifest, config } = imageFor('windows');
  let registry: Server;

  before(async () => {
    const [servers, signer] = [await newAuthority('Servers'), await newAuthority('Corp Proxy CA')];
    const { pem: cert, key } = await newServer([OUTSIDE], { by: servers });
    registry = createServer({ cert, key }, ({ url = '' }, response) =>
      response.end([manifest, config].find(({ digest }) => url.endsWith(digest))?.text),
    );
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    const { port } = registry.address() as AddressInfo;
    const images = [{ names: [`${OUTSIDE}:${port}/app@${manifest.digest}`] }];
    for (const name of ['win-1', 'win-2', 'win-3']) {
      await admin(fleet(), 'PATCH', `/api/v1/nodes/${name}/status`, { status: { images } });
    }

    const { proxy } = parse(blockOf('yaml'));
    const login = { user: proxy.user, password: SECRET };
    const url = await fleet().inspectingProxy({ signer, serverCA: servers.pem, login });
    await writeFile(join(fleet().dir, proxy.password.fromFile), `${SECRET}\n`);
    await writeFile(join(fleet().dir, proxy.trustedCA), signer.pem);
    await editInventory(fleet(), { proxy: { ...proxy, httpProxy: url, httpsProxy: url } });
  });

  after(() => registry.close().closeAllConnections());

  for (const sample of blockOf('console').split('$ wproxy ').slice(1)) {
    const [command, ...shown] = linesOf(sample);

    it(`has ${command} print the lines that it shows`, async () => {
      const { stdout, stderr } = await wproxy(fleet(), command.split(' '));
      const lines = shown.filter((line) => !['', '…'].includes(line.trim()));
      expect(linesOf(stdout), stdout + stderr).to.include.members(lines);
    });
  }
});
