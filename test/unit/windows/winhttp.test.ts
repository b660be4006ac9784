import { expect } from 'chai';
import { decodeWinHttp } from '../../../src/windows/winhttp.js';

const header = (flags: number) => `40 0 0 0 7 0 0 0 ${flags} 0 0 0`;
const LISTS = '3 0 0 0 112 58 56 1 0 0 0 42';
const DIRECT = { proxy: '', bypass: '' };

describe('the registry value of the WinHTTP proxy', () => {
  const cases: [string, string, object | null][] = [
    ['absent', '', DIRECT],
    ['as Windows installs it', '24 0 0 0 0 0 0 0 1 0 0 0 0 0 0 0 0 0 0 0', DIRECT],
    ['a proxy', `${header(3)} ${LISTS}`, { proxy: 'p:8', bypass: '*' }],
    ['followed by more fields', `${header(2)} ${LISTS} 0 0 0 0`, { proxy: 'p:8', bypass: '*' }],
    ['a proxy that is switched off', `${header(1)} ${LISTS}`, DIRECT],
    ['cut short', `${header(3)} ${LISTS.slice(0, -3)}`, null],
    ['of an impossible length', `${header(3)} 255 255 255 255`, null],
    ['text', 'proxy.example', null],
  ];
  for (const [title, value, expected] of cases) {
    it(`is read when it is ${title}`, () => {
      expect(decodeWinHttp(value)).to.eql(expected);
    });
  }
});
