import { reasoningCases } from './cases';
import { testOn } from './suite';

testOn('cpu', reasoningCases);
