import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { NO_VALUES } from '../../../src/plan/settings/table.js';
import { shown } from '../../../src/plan/values.js';
import { decodeLedger, encodeLedger } from '../../../src/windows/ledger.js';
import { loadScript } from '../../../src/windows/scripts.js';
import { bootstrapCommand, decodeReply, encodeCall } from '../../../src/windows/wire.js';
import { failureOf } from '../../harness/support/failures.js';
import { variable, writeOf } from '../../harness/support/windows-host.js';

const SCRIPTS = new URL('../../../scripts/', import.meta.url);
const IDENTITY = { machine: 'WIN-1/guid', boot: '41' };
const REPLY = {
  ...IDENTITY,
  computerName: 'WIN-1',
  bootId: '41',
  powerShellVersion: '5.1',
  variables: [],
  services: [],
  rootCertificates: '',
  intermediateCertificates: '',
  winhttp: '',
  ledger: null,
  shutdownPolicy: null,
};

const frame = (reply: unknown) =>
  `<wproxy>${Buffer.from(JSON.stringify(reply)).toString('base64')}</wproxy>`;
const decode = (stdout: string, stderr = '', exitCode: number | null = 0) =>
  decodeReply('observe', { stdout, stderr, exitCode });

describe('the wire format', () => {
  it('has a command line that any shell passes on, in under half of what cmd allows', () => {
    expect(bootstrapCommand()).to.match(/^powershell\.exe [A-Za-z\d +/=-]+$/);
    expect(bootstrapCommand().length).to.be.below(8191 / 2);
  });

  it('sends values as data only, with lengths to check', () => {
    const variables = [variable('A', 'PlantedHeron7 ‘ü’')];
    const values = { ...NO_VALUES, variables };
    const request = { expect: IDENTITY, ledgerBefore: '', ledgerAfter: '', ...values };
    const [header, script, data, end] = encodeCall('write', request).split('\n');
    expect([header, end]).to.eql([`write ${script.length} ${data.length}`, '']);
    expect(atob(script)).not.to.include('PlantedHeron7');
    expect(JSON.parse(Buffer.from(data, 'base64').toString())).to.eql(request);
  });

  it('finds the reply amid noise, across line breaks, whatever the exit code', () => {
    const wrapped = frame({ result: REPLY }).replace(/(?<=>.{20})/, '\r\n');
    expect(decode(`Welcome <wproxy>\r\n${wrapped}\r\nBye`, '#< CLIXML', 1)).to.eql(REPLY);
  });

  const failures = [
    ['success without a frame', 'Welcome', 'host-no-reply'],
    ['half a frame', frame({ result: REPLY }).slice(0, -12), 'host-no-reply'],
    ['a request cut short', '<wproxy-refused>incomplete</wproxy-refused>', 'host-no-reply'],
    ['32 bits', '<wproxy-refused>powershell-32-bit</wproxy-refused>', 'powershell-32-bit'],
    ['a frame without JSON', '<wproxy>AAAA</wproxy>', 'host-bad-reply'],
    ['a missing field', frame({ result: { machine: 'x' } }), 'host-bad-reply'],
    ['an empty boot', frame({ result: { ...REPLY, boot: '' } }), 'host-bad-reply'],
    ["a script's failure", frame({ error: { code: 'wrong-boot', message: 'x' } }), 'wrong-boot'],
  ];
  for (const [what, stdout, code] of failures) {
    it(`reports ${what} as ${code}`, async () => {
      expect((await failureOf(() => decode(stdout))).code).to.equal(code);
    });
  }

  const forcedShells = {
    'PowerShell, in colour': [
      '',
      "\x1b[31;1mobserve: \x1b[0mThe term '\x1b[1mobserve\x1b[0m' is not recognized",
    ],
    'a German cmd': ['', 'Der Befehl "observe" ist entweder falsch geschrieben oder'],
    'a shell that only echoes': ['PS C:\\Users\\ops> observe 9120 412\r\n', ''],
  };
  for (const [shell, [stdout, stderr]] of Object.entries(forcedShells)) {
    it(`names ForceCommand when the request is run by ${shell}`, async () => {
      const { code, message } = await failureOf(() => decode(stdout, stderr));
      expect(code).to.equal('ssh-command-refused');
      expect(message).to.include('ForceCommand');
    });
  }

  it('quotes errors without their colours', async () => {
    const { message } = await failureOf(() => decode('', '\x1b[31;1mAccess is denied\x1b[0m', 1));
    expect(message).to.match(/exit code 1: Access is denied$/);
  });

  it('quotes errors from CLIXML, without progress records, passwords or echoed data', async () => {
    const stderr =
      '#< CLIXML\r\n<Objs><Obj S="progress"><AV>Preparing</AV></Obj>' +
      `<S S="Error">No route to http://svc:Heron7@proxy.example_x000D__x000A_${'QUJD'.repeat(20)}</S></Objs>`;
    const { message } = await failureOf(() => decode('', stderr, 1));
    expect(message).to.match(/exit code 1: No route to http:\/\/svc:\*\*\*@proxy\.example …$/);
  });
});

describe('the scripts', () => {
  const files = readdirSync(SCRIPTS, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.ps1'),
  );

  it('are ASCII, for 5.1, and have no block that dropping comment lines would damage', () => {
    expect(files).to.include('observe.ps1');
    for (const file of files) {
      const text = readFileSync(new URL(file, SCRIPTS), 'utf8');
      expect(text, file).not.to.match(/[^\r\n -~]|<#|@["']\r?\n/);
    }
  });

  it('arrive with each library once', () => {
    const script = loadScript('observe');
    expect(script).not.to.include('$PSScriptRoot');
    expect(script.match(/^function Import-NativeFunction/gm)).to.have.length(1);
  });
});

describe("5 MB of a host's text", () => {
  const huge = 'no! '.repeat(1_250_000);
  const { ledgerAfter: ledger } = writeOf(IDENTITY, {});

  for (const [where, read] of Object.entries({
    stderr: () => decode('', huge, 1),
    "a script's error": () => decode(frame({ error: { code: 'write-failed', message: huge } })),
    "an error's code": () => decode(frame({ error: { code: huge, message: '' } })),
    'its name': () => decode(frame({ result: { ...REPLY, computerName: huge } })),
    'its ledger': () =>
      decodeLedger(encodeLedger({ ...ledger, change: { ...ledger.change, revision: huge } })),
  })) {
    it(`makes a short error when it is in ${where}`, async () => {
      const { code, message } = await failureOf(read);
      expect(code.length + message.length).to.be.below(2100);
    });
  }

  it("is cut in a probe's result", () => {
    const attempt = { stage: 'proxy', status: null, problem: huge, head: '', chains: [] };
    const result = {
      results: [attempt],
      roots: [],
      intermediates: [],
      now: '2030-01-01T00:00:00Z',
    };
    const { results } = decodeReply('probe', {
      stdout: frame({ result }),
      stderr: '',
      exitCode: 0,
    });
    expect(results[0].problem).to.have.length(2000);
  });

  it("is cut where a variable's value is shown", () => {
    expect(shown('NO_PROXY', huge, false)).to.have.length(32_766);
  });
});
