import { expect } from 'chai';
import fc from 'fast-check';
import * as ini from '../../../src/windows/antrea/ini.js';

const SCRIPTS = '[{42B5FAAE-6536-11D2-AE5A-0000F87571E3}{40B6664F-4972-11D1-A7CA-0000F87571E3}]';
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');

describe("Group Policy's ini files", () => {
  const head = '\r\n[ScriptsConfig]\r\nEndExecutePSFirst=true\r\n[shutdown]\r\n';
  const tail = '[Startup]\r\n0CmdLine=up.ps1\r\n0Parameters=\r\n';
  const text = `${head}10CmdLine=b.ps1\r\n2cmdline = C:\\ü.ps1\r\n2Parameters=-A=1\r\n${tail}`;
  const listed = [
    { path: 'C:\\ü.ps1', parameters: '-A=1' },
    { path: 'b.ps1', parameters: '' },
  ];

  it('are read in any encoding and with any line ending', () => {
    const unix = Buffer.from(`\uFEFF${text.replaceAll('\r', '')}`);
    const unmarked = [Buffer.from(text, 'utf16le'), Buffer.from(text, 'latin1')];
    for (const file of [utf16(text), utf16(text).swap16(), ...unmarked, unix]) {
      expect(ini.listedScripts(file, 'Shutdown')).to.eql(listed);
    }
  });

  it('are written as UTF-16 without gaps, with the other sections as they were', () => {
    const entries = '0CmdLine=C:\\ü.ps1\r\n0Parameters=-A=1\r\n1CmdLine=b.ps1\r\n1Parameters=\r\n';
    expect(ini.withScripts(Buffer.from(text), 'Shutdown', listed)).to.eql(
      utf16(head + entries + tail),
    );
  });

  it('are left alone when they list the same scripts, however they are laid out', () => {
    const file = Buffer.from('[Shutdown]\n0Parameters = \n0cmdline=b.ps1\n');
    expect(ini.withScripts(file, 'Shutdown', [listed[1]])).to.equal(file);
    expect(ini.withScripts(null, 'Shutdown', [])).to.equal(null);
  });

  it("get the scripts extension in order, and keep the user's half of the version", () => {
    const [registry, audit] = ['[{35378EAC-683F}{D02B1F72}]', '[{f3ccc681-b74c}{0F3F3735}]'];
    const gpt = `[General]\r\ndisplayName=Gr\xFCn\r\ngPCMachineExtensionNames=${registry}${audit}\r\nVersion=131075\r\n`;
    expect(ini.withNewVersion(Buffer.from(gpt, 'latin1')).toString('latin1')).to.equal(
      `[General]\r\ngPCFunctionalityVersion=2\r\ngPCMachineExtensionNames=${registry}${SCRIPTS}${audit}\r\n` +
        'Version=131076\r\ndisplayName=Gr\xFCn\r\n',
    );
  });

  it("wrap the machine's version to 1, since 0 means no policy", () => {
    const gpt = ini.withNewVersion(utf16(`[General]\r\nVersion=${0x2ffff}\r\n`));
    expect(gpt.toString('utf16le')).to.include(`Version=${0x20001}\r\n`);
  });

  it('take an edit whatever they held before', () => {
    const line = fc.oneof(
      fc.string(),
      fc.constantFrom('[Shutdown]', '[General]', '0CmdLine=x', '7Parameters=', 'Version=-1'),
    );
    const lines = fc.array(line).map((all) => all.join('\r\n'));
    const files = fc.oneof(
      lines.map(utf16),
      lines.map(Buffer.from),
      fc.uint8Array().map(Buffer.from),
    );
    fc.assert(
      fc.property(files, (file) => {
        expect(ini.listedScripts(ini.withScripts(file, 'Shutdown', listed), 'Shutdown')).to.eql(
          listed,
        );
        expect(ini.enablesScripts(ini.withNewVersion(file))).to.equal(true);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
