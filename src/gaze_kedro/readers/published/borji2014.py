"""21 observers, 15 pictures, Yarbus's seven questions."""

from functools import partial

from gaze_kedro.readers.published import PublishedStudy
from gaze_kedro.readers.published._yarbus import SOURCE, read_observer

_TASKS = [
    "free examination",
    "wealth",
    "ages",
    "prior activity",
    "remember clothes",
    "remember positions",
    "time away",
]

STUDY = PublishedStudy(
    citation="Borji & Itti (2014). Defending Yarbus. Journal of Vision 14(3):29, experiment 2.",
    source=SOURCE,
    folder="Data/fix",
    patterns=["*.mat"],
    checksums={
        "Ya21-SB1.mat": "263f2134a3d3a24c078a8a830e37c01074eb2d971be7e4b35e9ea29dfbd8ef4b",
        "Ya21-SB2.mat": "2678d563b98ca02f6e6c4c9b61d4a50749c821eb63a17821164da3949aa66206",
        "Ya21-SB3.mat": "b76e4ba0e074151c51bf0429a93ac7d61b242c01c07b2c65cf92fcd4a12e72cb",
        "Ya22-SB1.mat": "390ba7506d4981f9ed775ac8dd6c955a0a8d8e536c08ecc9d8d791ce92be7914",
        "Ya22-SB2.mat": "97223855d13eb1b88753d13ccf6ce7ee9de42c10c3cd7ff724758f54979a09e4",
        "Ya22-SB3.mat": "4d85701d748c79e8d110ffd53546550e9e4654c767fe76312e63c93353cf9e88",
        "Ya23-SB1.mat": "00d0fe689df4e7a55e2d074149d2ca1b844713279feaab4c92ba33c41eddfc11",
        "Ya23-SB2.mat": "5a71cadeb8a62fe66e84d4cf6f12fa1330fb70dd7916a963c3e9e9b26ef91cbd",
        "Ya23-SB3.mat": "afbbc53a6b1ca1f2e3602a086640c2e53969e60020af0c4bc142792a77df2cb1",
        "Ya24-SB1.mat": "2bc4b7e132e649467018e1dfa4239430586c6872d52e4966d58d4fcfea787128",
        "Ya24-SB2.mat": "1ba6ca1e5f14fff2e3e6eb871231b6c06cca23b08b23723bc6d0d4c17b221d97",
        "Ya24-SB3.mat": "05988362ca63ad77ee8cadc91ce41f9abecb2d966dd168c123cd87580dc2c864",
        "Ya25-SB1.mat": "662794fb1bc2f59b05bc862236e45fdc1ebda5d7743de1ada4ad24692f9dd7ea",
        "Ya25-SB2.mat": "ad525cf3d595b17ec5644b49b5dc0a685518363dfb9ee24ce3fa7582a10e520c",
        "Ya25-SB3.mat": "656a8d5b494204f01b4b75a12c200309563d14ead8be15fe7ac0efe655c9666f",
        "Ya26-SB1.mat": "ad5b0f1caf3d986e685bbf0393d6f80fd2cca6e83568a3dfc4cfddf6bfd22224",
        "Ya26-SB2.mat": "ee8ff4aa8b6cc9e2a564ef97250d9aa79353273295c4429c452bec974beef484",
        "Ya26-SB3.mat": "14c2f201c095cc9c4397a025f5083b488ecf7c158463770b0f091be335fa0897",
        "Ya27-SB1.mat": "7f9dcf363d42793bdba70507d01f307b168d9d9df6f01d02a57e201ba8383418",
        "Ya27-SB2.mat": "405474ed003aa0e9461aa28a327670783959fa21227012ca22f96149c6040e69",
        "Ya27-SB3.mat": "4631c064eb39b327d595dbbb17576879f4fd6e71358dea13bb1643bb6dfb19e1",
    },
    read=partial(
        read_observer, study="borji2014", variable="eyeSaccade", columns=["x", "y"], tasks=_TASKS
    ),
)
