import { clockCases } from './cases';
import { testOn } from './suite';

testOn('cpu', clockCases);
