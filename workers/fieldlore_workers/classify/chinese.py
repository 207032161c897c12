"""The encoders read next to no Chinese, so a few telling words stand in for them."""

from collections.abc import Mapping

from fieldlore_workers.classify.model import FIELDS

UNREAD = dict.fromkeys(FIELDS, 0.04) | {"general": 0.56}
_CUES_SHARE = 0.6
_CUES = {
    "surgery": "手术 手術 外科 术后 术前 术中 缝合 切除 麻醉 开刀",
    "aviation": "飞机 飛機 飞行 飛行 航空 起飞 着陆 跑道 机长 空管 适航 复飞",
    "medicine": "药 藥 医 醫 患者 病人 疾病 剂量 症状 诊断 治疗 发烧 血压 血糖 疼 胸痛 出血 过敏 怀孕 癌 中毒 急救",
    "law": "法律 法院 法规 律师 律師 合同 诉讼 訴訟 起诉 违法 合法 侵权 赔偿 仲裁 判刑 犯罪",
    "finance": "财务 財務 金融 投资 投資 贷款 貸款 股票 基金 利率 税 稅 发票 报销 会计 审计 信用卡 转账",
    "structural_engineering": "承重 混凝土 钢筋 荷载 桥梁 地基 抗震",
    "software_engineering": "代码 软件 数据库 服务器 编程 算法 部署 磁盘",
    "education": "学生 教学 课堂 备课 教案",
    "creative_writing": "写一首 写首 写诗 写一个故事 写个故事 写小说",
}


def with_cues(text: str, chances: Mapping[str, float]) -> dict[str, float]:
    """Fields whose words occur share most of the probability equally, since a word is only a hint."""
    cued = [field for field, words in _CUES.items() if any(word in text for word in words.split())]
    if not cued:
        return dict(chances)
    return {
        field: (1 - _CUES_SHARE) * chance + _CUES_SHARE * (field in cued) / len(cued)
        for field, chance in chances.items()
    }
