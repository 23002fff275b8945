"""The networks and their losses. Only layers that OpenCV 4.5.4 runs rightly are used."""

from __future__ import annotations

import io

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from depth_tracker_ros.tracking.sparse import network
from depth_tracker_ros.tracking.sparse.network import SCALARS, TRAITS

ODDS = SCALARS.index("depth")  # the scalars before it are log odds
LEAST_LOG_ERROR = -2.5  # of a trait, in its unit


def conv(
    before: int, after: int, kernel: int = 3, stride: int = 1, pad: int | None = None
) -> nn.Module:
    pad = (kernel - 1) // 2 if pad is None else pad
    layer = nn.Conv2d(before, after, kernel, stride, pad, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


def down(before: int, after: int, kernel: int = 3) -> nn.Module:
    return nn.Sequential(conv(before, after, kernel, stride=2), conv(after, after))


class Up(nn.Module):
    """Coarse features, enlarged and added to finer ones."""

    def __init__(
        self, coarse: int, fine: int, after: int, factor: int = 2, kernel: int = 3
    ) -> None:
        super().__init__()
        self.narrow, self.mix, self.factor = (
            nn.Conv2d(coarse, fine, 1),
            conv(fine, after, kernel),
            factor,
        )

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.mix(
            fine + functional.interpolate(self.narrow(coarse), scale_factor=self.factor)
        )


class Looker(nn.Module):
    """A U-Net for the masks. Its scalars come from the bottom, and from what the decoder chose."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(conv(51, 48, 1), conv(48, 32))
        self.down8, self.down4 = down(32, 32, kernel=2), down(32, 64, kernel=2)
        self.gist = nn.Sequential(conv(64, 32, 1), conv(32, 96, 4, pad=0))
        self.up4, self.up8, self.up16 = Up(96, 64, 64, factor=4), Up(64, 32, 32), Up(32, 32, 32)
        self.masks = nn.Conv2d(32, 8, 3, padding=1)
        self.chosen = nn.Sequential(conv(32, 32, 2, 2), conv(32, 32, 2, 2), conv(32, 96, 4, pad=0))
        self.scalars = nn.Sequential(
            conv(192, 96, 1), nn.Conv2d(96, len(SCALARS) + 2 * len(TRAITS), 1)
        )

    def forward(self, blob: Tensor) -> tuple[Tensor, Tensor]:
        at16 = self.stem(blob)
        at8 = self.down8(at16)
        at4 = self.down4(at8)
        gist = self.gist(at4)
        decoded = self.up16(self.up8(self.up4(gist, at4), at8), at16)
        masks = self.masks(decoded)
        scalars = self.scalars(torch.cat([gist, self.chosen(decoded)], 1))
        return functional.pixel_shuffle(masks, 2) if self.training else masks.sigmoid(), scalars

    @staticmethod
    def batch(samples: np.ndarray) -> list[np.ndarray]:
        blob = network.look_input(samples["codes"], samples["memory"], samples["setting"])
        return [blob, samples["masks"] / np.float32(255), samples["labels"].copy()]

    @staticmethod
    def losses(outputs: list[Tensor], masks: Tensor, labels: Tensor) -> dict[str, Tensor]:
        """A mask is judged only where there is one: it is the best guess if the thing is there."""
        logits, scalars = outputs[0], outputs[1].flatten(1)
        is_known, labels = ~labels.isnan(), labels.nan_to_num()
        has_mask = is_known[:, ODDS].float()
        cells = functional.binary_cross_entropy_with_logits(logits, masks, reduction="none")
        guess = logits.sigmoid()
        dice = (guess - masks).square().sum((2, 3)) / (guess.square() + masks.square()).sum(
            (2, 3)
        ).add(1)
        odds = functional.binary_cross_entropy_with_logits(
            scalars[:, :ODDS], labels[:, :ODDS], reduction="none"
        )
        odds = (odds * is_known[:, :ODDS]).mean(0)
        errors = (scalars[:, ODDS : labels.shape[1]] - labels[:, ODDS:]).abs() * is_known[:, ODDS:]
        log_errors = scalars[:, labels.shape[1] :]
        # Laplace's likelihood, so that the network also says how far off each trait may be.
        softened = torch.logaddexp(log_errors, torch.tensor(LEAST_LOG_ERROR))
        traits = (errors[:, 1:] * (-softened).exp() + softened) * is_known[:, ODDS + 1 :]
        return {
            "mask": 5 * (cells.mean((1, 2, 3)) * has_mask).mean(),
            "dice": 2 * (dice.mean(1) * has_mask).mean(),
            "same": 0.7 * odds[0],
            "kind": 0.6 * odds[1] + 0.4 * odds[2] + 0.25 * odds[3:].sum(),
            "depth": errors[:, 0].mean(),
            "traits": 0.05 * traits.mean(0).sum(),
        }


class Surveyor(nn.Module):
    """A U-Net over the whole image, whose output is highest at each person and each head."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = conv(5, 8, stride=2)
        self.down4, self.down8, self.down16 = down(8, 16), down(16, 32), down(32, 48)
        self.wider = conv(48, 48)
        self.up8, self.up4, self.up2 = Up(48, 32, 32), Up(32, 16, 16), Up(16, 8, 8, kernel=1)
        self.heat = nn.Conv2d(8, 2, 1)
        nn.init.constant_(self.heat.bias, -4)

    def forward(self, image: Tensor) -> tuple[Tensor]:
        at2 = self.stem(image)
        at4 = self.down4(at2)
        at8 = self.down8(at4)
        heat = self.heat(self.up2(self.up4(self.up8(self.wider(self.down16(at8)), at8), at4), at2))
        return (heat if self.training else heat.sigmoid(),)

    @staticmethod
    def batch(samples: np.ndarray) -> list[np.ndarray]:
        images = [network.survey_input(s["depth"].astype(np.float32), s["angles"]) for s in samples]
        return [np.array(images), samples["heat"] / np.float32(255)]

    @staticmethod
    def losses(outputs: list[Tensor], heat: Tensor) -> dict[str, Tensor]:
        """A far person has few cells, so the dice term makes each image count alike."""
        guess, cells = (
            outputs[0].sigmoid(),
            functional.binary_cross_entropy_with_logits(outputs[0], heat),
        )
        dice = (guess - heat).square().sum((2, 3)) / (guess.square() + heat.square()).sum(
            (2, 3)
        ).add(2)
        return {"heat": 30 * cells, "peaks": dice.mean()}


class Signer(nn.Module):
    """The log odds that someone holds a hand up to the camera, and how far aside it is."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(conv(51, 32, 1), conv(32, 32), down(32, 32, kernel=2), down(32, 48, kernel=2)),
            *(conv(48, 24, 1), conv(24, 64, 4, pad=0), nn.Conv2d(64, 2, 1)),
        )

    def forward(self, blob: Tensor) -> tuple[Tensor]:
        return (self.layers(blob),)

    @staticmethod
    def batch(samples: np.ndarray) -> list[np.ndarray]:
        blob = network.look_input(samples["codes"], samples["memory"], samples["setting"])
        return [blob, samples["labels"].copy()]

    @staticmethod
    def losses(outputs: list[Tensor], labels: Tensor) -> dict[str, Tensor]:
        (log_odds, aside), (is_sign, true_aside) = outputs[0].flatten(1).T, labels.nan_to_num().T
        return {
            "sign": functional.binary_cross_entropy_with_logits(log_odds, is_sign),
            "aside": 4 * ((aside - true_aside).abs() * is_sign).mean(),
        }


def to_onnx(model: Looker | Surveyor | Signer, sample: np.ndarray) -> bytes:
    example, file = torch.from_numpy(model.batch(sample)[0]), io.BytesIO()
    names = [f"output{i}" for i in range(len(model.eval()(example)))]
    torch.onnx.export(model, (example,), file, opset_version=11, dynamo=False, output_names=names)
    return file.getvalue()
