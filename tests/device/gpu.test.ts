import { casesFor } from './cases';
import { testOn } from './suite';

testOn('gpu', Object.fromEntries(casesFor.gpu));
