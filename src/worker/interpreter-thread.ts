import { globalHandlers } from '@temporalio/worker/lib/workflow/vm-shared';

// The SDK formats a stack trace for every promise that workflow code makes, which is most of the interpreter's time.
// It serves only the `__stack_trace` query, and the SDK runs without it where the hook is missing.
globalHandlers.installed = true;
await import('@temporalio/worker/lib/workflow/workflow-worker-thread');
