import { compilerCases } from './cases';
import { testOn } from './suite';

testOn('cpu', compilerCases);
