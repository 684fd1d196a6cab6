import type { JobRequest } from '../../src-shared/job-requests';
import { performJob } from './job-table';
import { serve } from './serve';

serve<JobRequest>(performJob);
