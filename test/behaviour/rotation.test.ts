import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { parse } from 'yaml';
import { useFleet } from '../harness/fleet/mocha.js';
import { PROXY_CA, SECOND_CA } from '../harness/support/certificates.js';
import { BIN, editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { expectDisruptions, expectHeld, turnOf } from '../harness/support/evidence.js';
import { type Receiver, startReceiver } from '../harness/support/receiver.js';
import { expectExit, expectNoLeak, SECRET, wanted } from '../harness/support/scenes.js';

const PAGE = readFileSync(new URL('../../docs/rotation.md', import.meta.url), 'utf8');
const blocksOf = (language: string) =>
  [...PAGE.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(
    ([, text]) => text,
  );

describe('the commands of docs/rotation.md', () => {
  const fleet = useFleet({ reset: 'once' });
  const blocks = blocksOf('sh');
  let receiver: Receiver;
  let urlWith: (password: string) => string;
  let ticket = '';

  const write = (name: string, text: string) => writeFile(join(fleet().dir, name), text);
  const read = (name: string) => readFile(join(fleet().dir, name), 'utf8');
  const roots = async () => {
    const store = await fleet().host('win-1').rootCertificates();
    return [PROXY_CA, SECOND_CA].filter(({ thumbprint }) => store.includes(thumbprint));
  };

  /** Runs the page's next block, with the revision on the ticket as the approved one. */
  async function nextBlock() {
    const script = `wproxy() { "$NODE" "$BIN" "$@"; }\n${blocks.shift()}`;
    const output = await promisify(execFile)('sh', ['-ec', script], {
      cwd: fleet().dir,
      env: {
        PATH: process.env.PATH,
        HOME: fleet().dir,
        NODE: process.execPath,
        BIN,
        WEBHOOK_URL: receiver.url,
        APPROVED: /revision ([\da-f]{12})/.exec(ticket)?.[1],
      },
    });
    await expectNoLeak(fleet(), output);
    return output.stdout;
  }

  before('one host, with the old password and the old CA', async () => {
    receiver = await startReceiver();
    const { HTTP_PROXY, NO_PROXY } = await wanted(fleet());
    urlWith = (password) => HTTP_PROXY.replace('//', `//svc:${password}${SECRET}@`);
    await write('old-ca.pem', PROXY_CA.pem);
    await write('new-ca.pem', SECOND_CA.pem);
    await write('new-proxy-url', urlWith('new'));
    await editInventory(fleet(), {
      hosts: parse(await read('inventory.yaml')).hosts.slice(0, 1),
      proxy: { source: 'none', trustedCA: 'old-ca.pem' },
      'antrea.cleanup': 'off',
      'rollout.restartOnCaChange': false,
    });
    expectExit(await wproxy(fleet(), ['sync']), 0);
    for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) {
      await fleet().host('win-1').setMachineVariable(name, urlWith('old'));
    }
    await editInventory(fleet(), { ...parse(blocksOf('yaml')[0]), 'proxy.noProxy': NO_PROXY });
  });

  after(() => receiver.stop());

  it('put the plan on the ticket', async () => {
    await nextBlock();
    ticket = await read('plan.md');
    expect(ticket).to.include('ams-prod').and.to.include('credentials changed');
    expect(ticket).to.include(SECOND_CA.thumbprint).and.not.to.include(SECRET);
  });

  it('would refuse another password alone', async () => {
    await write('proxy-url', urlWith('other'));
    const approved = /revision ([\da-f]{12})/.exec(ticket)![1];
    const env = { WEBHOOK_URL: receiver.url };
    const { json } = await wproxyJson(fleet(), ['sync', '--revision', approved], env);
    expect(json.error?.code).to.equal('revision-not-approved');
    await write('proxy-url', urlWith('new'));
  });

  it('roll out the new password and the new CA with one restart', async () => {
    await nextBlock();
    const url = urlWith('new');
    const { NO_PROXY } = await wanted(fleet());
    await expectHeld(fleet(), 'win-1', { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY });
    expect(await roots()).to.eql([PROXY_CA, SECOND_CA]);
    expect(receiver.take().map(({ event }) => event)).to.eql(['started', 'finished']);
  });

  it('take the old CA away with none', async () => {
    await nextBlock();
    ticket = await read('plan.md');
    await nextBlock();
    expect(await roots()).to.eql([SECOND_CA]);
    await expectDisruptions(fleet(), turnOf('win-1'));
  });

  it('give the auditor both runs', async () => {
    await nextBlock();
    expect(await read('audit.md'))
      .to.match(/CHG-1042: remove[^]*CHG-1042: new password[^]*win-1 changed, 1 restart, from/)
      .and.not.to.include(SECRET);
    expect(await read('verified.md')).to.include('1 in sync');
  });

  it('go back, with proof', async () => {
    await nextBlock();
    expect(await roots()).to.eql([PROXY_CA, SECOND_CA]);
    expect(await read('rollback.md')).to.match(/The values of revision \w+ are back/);
    expect(blocks, 'blocks that no test ran').to.eql([]);
  });
});
