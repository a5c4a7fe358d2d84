"""Outside clients, who send each server one message and leave. `selftrust.clients` has the names.

| Modules | Job |
|---|---|
| `keys`, `roll`, `envelope`, `receipts` | Who may submit, and what is signed |
| `journal`, `intake`, `union`, `certificate` | What a server holds, and the list all agree on |
| `event`, `bit_proof`, `encryption`, `shares`, `desk`, `complaints` | Shared bits as the payload |
| `closing`, `inbox`, `replies` | The runtime's side, and private outputs |

The first two rows know nothing of what a payload holds.
"""
