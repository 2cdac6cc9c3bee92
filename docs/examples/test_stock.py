"""A shelf, tested against its model from pytest."""
import vervet


@vervet.model("stock.vet")
class Stock:
    def __init__(self) -> None:
        self.count = 0

    def add(self, n: int) -> None:
        if self.count + n > 3:
            raise ValueError("the shelf is full")
        self.count += n

    def take(self) -> None:
        if self.count == 0:
            raise ValueError("the shelf is empty")
        self.count -= 1

    def state(self) -> dict[str, int]:
        return {"count": self.count}
