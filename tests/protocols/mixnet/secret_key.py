"""A key that one holder has whole, to decrypt by the formula and without any protocol."""

from selftrust.groups import get_group
from selftrust.protocols.mixnet.elgamal import PublicKey


class SecretKey:
    def __init__(self, group="P-256", key_width=1):
        self.group = get_group(group) if isinstance(group, str) else group
        self.x = self.group.random_scalars(key_width)
        self.public = PublicKey(self.group, self.group.generator**self.x)

    def decrypt(self, ciphertexts):
        pairs = enumerate(zip(ciphertexts.alpha.columns, ciphertexts.beta.columns, strict=True))
        columns = [beta / alpha ** self.x[c % len(self.x)] for c, (alpha, beta) in pairs]
        return ciphertexts.beta.with_columns(columns)
