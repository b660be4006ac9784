import { expect } from 'chai';
import { decodeLedger, encodeLedger } from '../../../src/windows/ledger.js';
import { failureOf } from '../../harness/support/failures.js';
import { sampleLedger } from '../../harness/support/windows-host.js';

const ledger = sampleLedger('PlantedHeron7');
const text = Buffer.from(encodeLedger(ledger), 'base64').toString();
const decode = (content: string, encoding?: BufferEncoding) =>
  decodeLedger(Buffer.from(content, encoding).toString('base64'));

describe('the ledger', () => {
  it('is read back as written, also after Notepad has saved it', () => {
    expect(JSON.parse(text).formatVersion).to.equal(2);
    expect(decode(text)).to.eql(ledger);
    expect(decode(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')).to.eql(ledger);
  });

  it('is refused by its version when newer, whatever its shape', async () => {
    const { code, message } = await failureOf(() => decode('{"formatVersion":3}'));
    expect(code).to.equal('ledger-too-new');
    expect(message).to.include('format version 3');
  });

  const damage = {
    empty: '',
    zeroed: '\0'.repeat(100),
    null: 'null',
    'cut short': text.slice(0, -20),
    unversioned: JSON.stringify(ledger),
    'missing a part': text.replace('"previous"', '"other"'),
  };
  for (const [how, content] of Object.entries(damage)) {
    it(`is damaged when ${how}, and is not quoted`, async () => {
      const { code, message } = await failureOf(() => decode(content));
      expect(code).to.equal('ledger-damaged');
      expect(message).not.to.include('PlantedHeron7');
    });
  }
});
