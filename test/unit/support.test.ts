import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import sinon from 'sinon';
import { withDeadline } from '../../src/support/clock.js';
import { formatDuration } from '../../src/support/duration.js';
import { decodeText, readText, resolvePath, writeAtomically } from '../../src/support/files.js';
import { maskPassword, maskPasswordsIn, Secret } from '../../src/support/secret.js';
import { VirtualClock } from '../harness/sim/virtual-clock.js';
import { failureOf } from '../harness/support/failures.js';
import { useFiles } from './proxy/support.js';

describe('masking', () => {
  for (const [value, masked] of [
    ['http://svc:a%23b@proxy.example:3128', 'http://svc:***@proxy.example:3128'],
    ['http://svc:1#w/@x y@proxy.example', 'http://svc:***@proxy.example'],
    ['svc:pw@proxy.example:3128', 'svc:***@proxy.example:3128'],
    ['http://t0ken@proxy.example:3128', 'http://***@proxy.example:3128'],
    ['http://t0ken:@proxy.example:3128', 'http://***@proxy.example:3128'],
    ['https://t0ken@git.example/a@v1', 'https://***@v1'],
    ['https://registry.example/app@sha256', 'https://registry.example/app@sha256'],
    ['ops@corp.example', 'ops@corp.example'],
    ['http://[fd00::8]:3128', 'http://[fd00::8]:3128'],
  ]) {
    it(`shows ${value} as ${masked}`, () => expect(maskPassword(value)).to.equal(masked));
  }

  it('finds URLs inside text', () => {
    expect(maskPasswordsIn('Cannot use "http://a:b@c" at 10:30')).to.equal(
      'Cannot use "http://a:***@c" at 10:30',
    );
  });

  it('keeps a Secret out of strings and JSON', () => {
    const secret = new Secret('heron');
    expect(`${secret} ${JSON.stringify({ secret })}`).to.equal('*** {"secret":"***"}');
  });
});

describe('a deadline', () => {
  it('ends work that ignores it, and tells that work why', async () => {
    const clock = new VirtualClock();
    const late = new Error('late');
    const work = sinon.stub().returns(new Promise(() => undefined));
    const outcome = withDeadline(clock, { ms: 500, expired: () => late }, work).catch(
      (error) => error,
    );
    expect(await clock.run(outcome)).to.equal(late);
    expect(work.firstCall.args[0].reason).to.equal(late);
  });
});

describe('text as editors save it', () => {
  const text = 'a: é\r\nb: 2\r\n';
  const utf16 = Buffer.from(`\uFEFF${text}`, 'utf16le');
  for (const [name, bytes] of Object.entries({
    'UTF-8 with a BOM': Buffer.from(`\uFEFF${text}`),
    'UTF-16LE': utf16,
    'UTF-8': Buffer.from(text),
    'UTF-16BE': Buffer.from(utf16).swap16(),
  })) {
    it(`reads ${name}`, () => expect(decodeText(bytes)).to.equal('a: é\nb: 2\n'));
  }

  it('guesses no code page', () => {
    expect(decodeText(Buffer.from([0x80, 0x93, 0x94]))).to.equal('\uFFFD'.repeat(3));
  });
});

describe('files', () => {
  const write = useFiles();

  it('are refused in UTF-16 without a byte order mark, not misread', async () => {
    const littleEndian = Buffer.from('heron', 'utf16le');
    for (const bytes of [littleEndian, Buffer.from(littleEndian).swap16()]) {
      const { message, hint } = await failureOf(() => readText(write('pw', bytes), 'the file'));
      expect(message).to.include('UTF-16 without a byte order mark');
      expect(hint).to.equal('Save it as UTF-8.');
    }
  });

  for (const [typed, shown] of [
    ['http://svc:Heron@proxy.example:3128', 'http://svc:***@proxy.example:3128'],
    ['HTTPS://He/ron@proxy.example', 'HTTPS://***@proxy.example'],
    ['svc:Heron@proxy.example:3128', '/etc/svc:***@proxy.example:3128'],
    [`http://svc:Heron${'7'.repeat(5000)}@proxy.example`, 'http://svc:***@proxy.example'],
    ['ops@corp/token', '/etc/ops@corp/token'],
  ]) {
    it(`show the path ${typed.slice(0, 40)} as ${shown}`, async () => {
      const { message } = await failureOf(() => readText(resolvePath('/etc', typed), 'the file'));
      expect(message).to.include(`at ${shown}`).and.not.include('Heron');
    });
  }

  it('hold the last of several writes that overlap, and leave nothing beside them', async () => {
    const path = write('state', 'old');
    const before = readdirSync(dirname(path));
    await Promise.all(['a long first text', 'second'].map((text) => writeAtomically(path, text)));
    expect(await readText(path, 'the file')).to.equal('second');
    expect(readdirSync(dirname(path))).to.deep.equal(before);
  });
});

describe('any bytes', () => {
  it('decode to text without a BOM or a carriage return', () => {
    const isClean = (bytes: Uint8Array) => !/^\uFEFF|\r/.test(decodeText(Buffer.from(bytes)));
    fc.assert(fc.property(fc.uint8Array(), isClean), { seed: 20_260_301, numRuns: 1000 });
  });
});

describe('durations', () => {
  it('are shown in at most two units', () => {
    const shown = [850, 42_000, 59_600, 65_000, 7_380_000].map(formatDuration);
    expect(shown).to.deep.equal(['850ms', '42s', '1m', '1m 5s', '2h 3m']);
  });
});
