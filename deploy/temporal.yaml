# Temporal's dynamic configuration.

# At the default, each task waits up to 50 ms.
history.transferProcessorMaxPollRPS: [{ value: 10000 }]
history.timerProcessorMaxPollRPS: [{ value: 10000 }]
# A run's next turn has the same Workflow Id, and may follow at once.
history.workflowIdReuseMinimalInterval: [{ value: 0s }]
# A worker takes a turn's next call straight away when it has a free slot.
system.enableActivityEagerExecution: [{ value: true }]
frontend.enableServerVersionCheck: [{ value: false }]
